#include "remote/large_push.h"

#include "git/ancestry.h"
#include "git/oid.h"
#include "net/coprocess.h"

/* With fewer commits, starting git costs about as much as it saves. */
enum { MANY_COMMITS = 200 };

enum { CHUNK_SIZE = 64 << 10, LENGTH_DIGITS = 4, MOST_WORDS = 16 << 10, LONGEST_REPORT = 16 << 20 };
enum { BAND_DATA = 1, BAND_ERROR = 3 };

/* git is silent while it counts objects. The job's deadline is the real bound. */
#define PACKING_TIME HOURS(24)

#define NO_ID "0000000000000000000000000000000000000000"

struct LargePush {
    LargePushInput input;
    Coprocess *git;
    char chunk[CHUNK_SIZE];
    ssize_t chunk_len;
};

static void mark(git_revwalk *walk, const char *id, int (*as)(git_revwalk *, const git_oid *)) {
    git_oid oid;
    if (id && oid_parse(id, &oid))
        as(walk, &oid);
}

static bool has_many_commits(const LargePushInput *input) {
    git_revwalk *walk;
    if (git_revwalk_new(&walk, input->repo->git) != 0)
        return false;
    for (size_t i = 0; i < input->count; i++)
        mark(walk, input->sends[i]->id, git_revwalk_push);
    vec_each (base, input->bases)
        mark(walk, base.value, git_revwalk_hide);
    int count = 0;
    for (git_oid id; count < MANY_COMMITS && git_revwalk_next(&id, walk) == 0;)
        count++;
    git_revwalk_free(walk);
    return count == MANY_COMMITS;
}

/* git's input: what to pack, what to leave out, and an empty line. */
static Bytes revisions(const LargePushInput *input) {
    Buf text = buf_new(input->arena);
    for (size_t i = 0; i < input->count; i++)
        if (input->sends[i]->id)
            buf_printf(&text, "%s\n", input->sends[i]->id);
    vec_each (base, input->bases)
        if (repo_has_commit(input->repo, base.value))
            buf_printf(&text, "^%s\n", (const char *)base.value);
    buf_add_str(&text, "\n");
    return buf_bytes(&text);
}

static bool read_chunk(LargePush *push) {
    push->chunk_len = coprocess_read(push->git, push->chunk, sizeof push->chunk);
    return push->chunk_len > 0;
}

LargePush *large_push_start(const LargePushInput *input) {
    if (!has_many_commits(input))
        return NULL;
    Arena *arena = input->arena;
    Strings command = {0};
    for (const char *const *word =
             WORDS("git", "--git-dir", input->repo->git_dir, "pack-objects", "--revs", "--stdout", "--quiet");
         *word; word++)
        vec_push(arena, &command, *word);
    if (input->takes_offsets)
        vec_push(arena, &command, "--delta-base-offset");
    LargePush *push = NEW(arena, LargePush);
    push->input = *input;
    push->git = coprocess_start(arena, &command, &(Strings){0}, PACKING_TIME, &(Error){.arena = arena});
    return push->git && coprocess_write(push->git, revisions(input)) && read_chunk(push) ? push : NULL;
}

/* The capabilities follow the first command, after a NUL. They are those that libgit2 asks for. */
static Bytes commands(const LargePushInput *input) {
    static const char capabilities[] = "\0 report-status side-band-64k";
    Buf out = buf_new(input->arena);
    for (size_t i = 0; i < input->count; i++) {
        const RefSend *send = input->sends[i];
        const char *line = str_format(input->arena, "%s %s %s", str_or(send->expected, NO_ID),
                                      str_or(send->id, NO_ID), send->ref);
        size_t extra = i == 0 ? sizeof capabilities - 1 : 0;
        buf_printf(&out, "%04zx%s", LENGTH_DIGITS + strlen(line) + extra, line);
        buf_add(&out, capabilities, extra);
    }
    buf_add_str(&out, "0000");
    return buf_bytes(&out);
}

static bool write_pack(LargePush *push, Channel *channel, Failure *failure) {
    Arena *arena = push->input.arena;
    do {
        if (!channel->write(channel, (Bytes){push->chunk, push->chunk_len}, failure))
            return false;
    } while (read_chunk(push));
    return coprocess_finish(push->git, MINUTES(1)) == 0 ||
           fail_for_now(arena, failure, "run git fsck on the server", "git pack-objects failed: %s",
                        failure_quote(arena, coprocess_stderr(push->git), NULL));
}

static bool read_exactly(Channel *channel, char *into, size_t len, Failure *failure) {
    for (size_t done = 0, count; done < len; done += count)
        if (!(count = channel->read(channel, into + done, len - done, failure)))
            return false;
    return true;
}

/* The length of a packet's content, from the digits that open it: 0 for the packet that ends a list, and
 * -1 for anything malformed. */
static long content_length(const char *digits) {
    char text[LENGTH_DIGITS + 1] = "";
    memcpy(text, digits, LENGTH_DIGITS);
    long length = strspn(text, "0123456789abcdefABCDEF") == LENGTH_DIGITS ? strtol(text, NULL, 16) : -1;
    return length == 0 ? 0 : length > LENGTH_DIGITS ? length - LENGTH_DIGITS : -1;
}

/* The report's own packets come inside those of the data band, or bare from a remote that has no bands. */
static bool read_packets(LargePush *push, Channel *channel, Buf *packets, Buf *words, Failure *failure) {
    char digits[LENGTH_DIGITS], *content = push->chunk;
    while (read_exactly(channel, digits, sizeof digits, failure)) {
        long len = content_length(digits);
        if (len == 0)
            return true;
        if (len < 0 || packets->len > LONGEST_REPORT)
            return fail_for_now(push->input.arena, failure, NULL,
                                "the remote's answer to the push is malformed");
        if (!read_exactly(channel, content, len, failure))
            return false;
        if (content[0] < BAND_DATA || content[0] > BAND_ERROR) {
            buf_add(packets, digits, sizeof digits);
            buf_add(packets, content, len);
        } else if (content[0] == BAND_DATA || words->len < MOST_WORDS) {
            buf_add(content[0] == BAND_DATA ? packets : words, content + 1, len - 1);
        }
    }
    return false;
}

static Strings lines_of(Arena *arena, Bytes packets) {
    Strings lines = {0};
    for (size_t at = 0; at + LENGTH_DIGITS <= packets.len;) {
        long len = content_length(packets.data + at);
        at += LENGTH_DIGITS;
        if (len <= 0 || (size_t)len > packets.len - at)
            break;
        vec_push(arena, &lines, str_trim(arena, str_copy_n(arena, packets.data + at, len)));
        at += len;
    }
    return lines;
}

bool large_push_send(LargePush *push, Channel *channel, Strings *report, Buf *words, Failure *failure) {
    Arena *arena = push->input.arena;
    Buf packets = buf_new(arena);
    if (!channel->write(channel, commands(&push->input), failure) || !write_pack(push, channel, failure) ||
        !read_packets(push, channel, &packets, words, failure))
        return false;
    *report = lines_of(arena, buf_bytes(&packets));
    return true;
}
