#include "charts/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

enum { DAY_SECONDS = 24 * 60 * 60, HEX_LENGTH = SHA256_SIZE * 2, LARGEST_ANSWER = 64 << 10 };

static const char *archive_path(Arena *arena, const char *store, const char *digest) {
    return str_concat(arena, WORDS(store, "/archives/", strchr(digest, ':') + 1));
}

static const char *hashed_path(Arena *arena, const char *dir, const char *key) {
    return path_append(arena, dir, sha256_hex(arena, bytes_of(key)));
}

static const char *answer_path(Arena *arena, const char *store, const ChartRef *ref) {
    return hashed_path(arena, path_append(arena, store, "answers"), chart_ref_key(arena, ref));
}

static const char *added_dir(Arena *arena, const char *store, const ChartRef *ref) {
    return hashed_path(arena, path_append(arena, store, "added"),
                       chart_ref_key(arena, &(ChartRef){.url = ref->url, .name = ref->name}));
}

/* Another user may have put anything there, so only a regular file of a sane size is read. */
static bool read_regular(Arena *arena, const char *path, size_t largest, Bytes *content) {
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat info;
    bool whole = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size <= largest;
    if (whole) {
        char *data = arena_alloc(arena, info.st_size + 1);
        *content = (Bytes){data, info.st_size};
        whole = file_read_up_to(fd, data, info.st_size) == info.st_size;
    }
    close(fd);
    return whole;
}

/* An answer's file is a line of JSON, after a line with the SHA-256 of the file's name and that JSON. */
static const char *checksum(Arena *arena, const char *path, const char *json) {
    return sha256_hex(arena, bytes_of(str_concat(arena, WORDS(path_base(path), json))));
}

static bool read_answer(Arena *arena, const char *path, ChartAnswer *answer) {
    Bytes text;
    if (!read_regular(arena, path, LARGEST_ANSWER, &text) || text.len <= HEX_LENGTH)
        return false;
    const char *json = text.data + HEX_LENGTH + 1;
    if (!str_starts(text.data, checksum(arena, path, json)))
        return false;
    const json_t *record = json_owned(arena, json_loads(json, 0, NULL));
    return chart_answer_from_json(arena, json_object_get(record, "answer"), answer);
}

static bool is_older(const char *path, int days) {
    struct stat info;
    return lstat(path, &info) == 0 && info.st_mtime < clock_now() / SECONDS(1) - (Millis)days * DAY_SECONDS;
}

/* The time of an answer's file is when it was last needed, to the day. */
static bool find_at(Arena *arena, const char *store, const char *path, ChartAnswer *answer) {
    if (!read_answer(arena, path, answer))
        return false;
    if (is_older(path, 1))
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    struct stat info;
    return answer->state != CHART_STORED ||
           (lstat(archive_path(arena, store, answer->digest), &info) == 0 && info.st_size == answer->size);
}

/* Returns the paths of a directory's entries; none if it cannot be listed. */
static Strings paths_in(Arena *arena, const char *dir) {
    Strings paths = {0};
    if (file_list(arena, dir, &paths, &(Error){.arena = arena}))
        vec_each_ref (path, &paths)
            *path = path_append(arena, dir, *path);
    return paths;
}

static bool find_added(Arena *arena, const char *store, const ChartRef *ref, ChartAnswer *answer) {
    const char *dir = added_dir(arena, store, ref);
    if (find_at(arena, store, hashed_path(arena, dir, chart_ref_selector(ref)), answer))
        return true;
    if (!ref->version)
        return false;
    Strings paths = paths_in(arena, dir), versions = {0};
    Map by_version = {0};
    vec_each (path, &paths)
        if (read_answer(arena, path, answer) && answer->version) {
            vec_push(arena, &versions, answer->version);
            map_put(arena, &by_version, answer->version, path);
        }
    const char *highest = chart_ref_select(arena, ref, &versions);
    return highest && find_at(arena, store, map_get(&by_version, highest), answer);
}

bool chart_store_find(Arena *arena, const char *store, const ChartRef *ref, ChartAnswer *answer) {
    ChartAnswer added;
    bool answered = find_at(arena, store, answer_path(arena, store, ref), answer);
    if (!find_added(arena, store, ref, &added))
        return answered;
    if (!answered || answer->state != CHART_STORED || answer->time < added.time)
        *answer = added;
    return true;
}

bool chart_store_read(Arena *arena, const char *store, const char *digest, Bytes *archive) {
    return chart_is_digest(digest) &&
           read_regular(arena, archive_path(arena, store, digest), CHART_LARGEST_ARCHIVE, archive) &&
           str_eq(chart_digest(arena, *archive), digest);
}

/* Root leaves what it makes to the owner of the directory above, for the user that pushes run as. */
static void give_to_owner(const char *path, const struct stat *above) {
    if (geteuid() == 0 && above->st_uid != 0)
        (void)!lchown(path, above->st_uid, above->st_gid);
}

/* Makes a directory and those above it, each as open as its parent, and describes it in `info`. */
static bool make_dirs(const char *dir, struct stat *info, Error *err) {
    if (stat(str_or(dir, "."), info) == 0)
        return true;
    if (errno != ENOENT || !*dir)
        return fail(err, "cannot open %s: %s", dir, strerror(errno));
    if (!make_dirs(path_dir(err->arena, dir), info, err))
        return false;
    /* A directory such as /tmp is open to all, and what is made in it is not. */
    mode_t mode = info->st_mode & S_ISVTX ? 0755 : info->st_mode & 02777, mask = umask(0);
    int cause = mkdir(dir, mode) == 0 ? 0 : errno;
    umask(mask);
    if (!cause && !(info->st_mode & S_ISVTX))
        give_to_owner(dir, info);
    if (cause && cause != EEXIST)
        return fail(err, "cannot make %s: %s", dir, strerror(cause));
    return stat(dir, info) == 0 || fail(err, "cannot open %s: %s", dir, strerror(errno));
}

bool chart_store_make(const char *store, Error *err) {
    return make_dirs(store, &(struct stat){0}, err);
}

static bool write_file(const char *path, Bytes content, Error *err) {
    struct stat dir;
    if (!make_dirs(path_dir(err->arena, path), &dir, err) ||
        !file_write(path, content, dir.st_mode & 0666, err))
        return false;
    give_to_owner(path, &dir);
    return true;
}

bool chart_store_put_archive(const char *store, Bytes archive, ChartAnswer *answer, Error *err) {
    const char *digest = chart_digest(err->arena, archive);
    if (archive.len > CHART_LARGEST_ARCHIVE)
        return fail(err, "the archive is larger than %d MiB", CHART_LARGEST_ARCHIVE >> 20);
    if (!write_file(archive_path(err->arena, store, digest), archive, err))
        return false;
    answer->state = CHART_STORED;
    answer->digest = digest;
    answer->size = (int64_t)archive.len;
    return true;
}

/* The reference is in the file only for whoever looks into the store. */
static bool write_answer(const char *path, const ChartRef *ref, const ChartAnswer *answer, Error *err) {
    ChartRef shown = *ref;
    shown.url = str_copy_n(err->arena, ref->url, strcspn(ref->url, "?"));
    Buf json = buf_new(err->arena);
    json_print(&json, json_pack("{so so}", "reference", chart_ref_to_json(&shown), "answer",
                                chart_answer_to_json(answer)));
    const char *text = str_concat(err->arena, WORDS(checksum(err->arena, path, json.data), "\n", json.data));
    return write_file(path, bytes_of(text), err);
}

bool chart_store_put_answer(const char *store, const ChartRef *ref, const ChartAnswer *answer, Error *err) {
    const char *path = answer_path(err->arena, store, ref);
    ChartAnswer earlier;
    Bytes archive;
    if (answer->state != CHART_STORED && read_answer(err->arena, path, &earlier) &&
        earlier.state == CHART_STORED && chart_store_read(err->arena, store, earlier.digest, &archive))
        return true;
    return write_answer(path, ref, answer, err);
}

bool chart_store_put_added(const char *store, const ChartRef *ref, const ChartAnswer *answer, Error *err) {
    const char *dir = added_dir(err->arena, store, ref);
    return write_answer(hashed_path(err->arena, dir, chart_ref_selector(ref)), ref, answer, err);
}

/* Whether the store wrote the file: its name is a digest, with or without a temporary file's ending. */
static bool is_ours(const char *path) {
    return strspn(path_base(path), "0123456789abcdef") == HEX_LENGTH;
}

static void prune_answers(Arena *arena, const char *store, const char *dir, bool expire, Map *needed) {
    Strings paths = paths_in(arena, dir);
    vec_each (path, &paths) {
        ChartAnswer answer;
        bool is_temporary = strchr(path_base(path), '.');
        if (is_ours(path) && (expire || is_temporary) && is_older(path, is_temporary ? 1 : CHART_KEPT_DAYS))
            unlink(path);
        else if (read_answer(arena, path, &answer) && answer.state == CHART_STORED)
            map_add(arena, needed, archive_path(arena, store, answer.digest), NULL);
    }
}

void chart_store_prune(Arena *arena, const char *store) {
    Arena *scratch = arena_new(arena, "pruning");
    Map needed = {0};
    prune_answers(scratch, store, path_append(scratch, store, "answers"), true, &needed);
    Strings added = paths_in(scratch, path_append(scratch, store, "added"));
    vec_each (dir, &added)
        prune_answers(scratch, store, dir, false, &needed);
    /* A young archive's answer may be about to be written. */
    Strings archives = paths_in(scratch, path_append(scratch, store, "archives"));
    vec_each (path, &archives)
        if (is_ours(path) && !map_has(&needed, path) && is_older(path, 1))
            unlink(path);
    arena_free(scratch);
}
