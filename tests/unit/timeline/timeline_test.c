/* A state is one letter: where the only claim is, and whether it is protected.
 *   a, b   in the owner of that name        A, B   the same, protected
 *   -      nowhere                          ?      git has lost the commit
 * A jump loses the claim if that leaves its owner unprotected. */
#include "tests/support/unit.h"
#include "timeline/timeline.h"

#define NOW HOURS(1000)
#define SETTLE MINUTES(10)

typedef struct {
    const char *name;
    const char *past;    /* oldest first; the last is position 0 */
    int64_t minutes_ago; /* when each of them but the first came */
    const char *queue;   /* a state may be followed by ! if released, or by x if it is no stop */
    int send, held;
    int minutes_left; /* of the hazard; 0 if time does not end it */
} TimelineRow;

static const TimelineRow rows[] = {
    {"an edit goes", "a", 0, "a", 1, 0, 0},
    {"the protection goes, and the move waits", "a", 0, "AB", 1, 2, 0},
    {"the move waits while the protection is new", "aA", 4, "B", 0, 1, 6},
    {"and goes when that has settled", "aA", 10, "B", 1, 0, 0},
    {"edits after the protection do not hide it", "aAAA", 1, "B", 0, 1, 9},
    {"edits before the move go", "aA", 1, "AAB", 2, 3, 9},
    {"edits after the move wait with it", "aA", 1, "BBBB", 0, 1, 9},
    {"a revert ends the hold", "aA", 1, "BA", 2, 0, 0},
    {"an accepted deletion holds nothing", "a", 0, "-b", 2, 0, 0},
    {"nor does one that the mirror has", "a-", 1, "b", 1, 0, 0},
    {"a release lets the jump go", "a", 0, "AB!", 2, 0, 0},
    {"and what follows it", "a", 0, "AB!Bb", 4, 0, 0},
    {"a jump that was released and shown is not held again", "aB", 1, "b", 1, 0, 0},
    {"but the same jump later is", "aBA", 1, "B", 0, 1, 9},
    {"a purged protection is no stop", "a", 0, "AxB", 0, 2, 0},
    {"a purged deletion still counts as accepted", "a", 0, "-x-", 2, 0, 0},
    {"a lost commit holds until it has settled", "?A", 3, "B", 0, 1, 7},
    {"but holds no edit", "?A", 3, "A", 1, 0, 0},
    {"a lost commit on the mirror holds until a release", "?", 0, "AB!A", 2, 3, 0},
};

typedef struct {
    char states[1024];
    int now; /* the index of position 0 */
    int plans;
} Letters;

static bool loses(char from, char to) {
    return (from == 'a' || from == 'b') && (to | 0x20) != from;
}

static const Map *letter_losses(void *context, int from, int to) {
    Letters *letters = context;
    char before = letters->states[letters->now + from], after = letters->states[letters->now + to];
    Map *lost = NEW(arena, Map);
    letters->plans++;
    if (loses(before, after))
        map_put(arena, lost, "claim", "the claim would be deleted");
    return before == '?' ? NULL : lost;
}

/* Without `recorded`, the ledger has no effects, as for pushes from before it had them. */
static Timeline timeline_of(const TimelineRow *row, bool recorded, Letters *letters) {
    Timeline timeline = {
        .arena = arena, .now = NOW, .settle = SETTLE, .context = letters, .losses = letter_losses};
    *letters = (Letters){.now = (int)strlen(row->past) - 1};
    char *end = mempcpy(letters->states, row->past, strlen(row->past));
    for (int i = letters->now; i > 0; i--)
        vec_push(arena, &timeline.past,
                 (PastChange){NOW - MINUTES(row->minutes_ago), recorded && row->past[i] == row->past[i - 1]});
    for (const char *at = row->queue; *at; at++) {
        if (*at == '!' || *at == 'x')
            continue;
        QueuedPush push = {.released = at[1] == '!', .is_stop = at[1] != 'x'};
        if (recorded) {
            push.effect = end[-1] == *at ? EFFECT_STANDS_ALONE : EFFECT_RESHAPES;
            push.losses = loses(end[-1], *at) ? "claim" : "";
        }
        vec_push(arena, &timeline.queue, push);
        *end++ = *at;
    }
    return timeline;
}

static void check_row(const TimelineRow *row, bool recorded) {
    Letters letters;
    Timeline timeline = timeline_of(row, recorded, &letters);
    TimelineStop stop = timeline_find_stop(&timeline);
    Millis until = row->minutes_left ? NOW + MINUTES(row->minutes_left) : 0;
    if (stop.send != row->send || stop.held != row->held || stop.hazard.until != until)
        fail_test("%s: sends %d, holds %d until %lld", row->name, stop.send, stop.held,
                  (long long)(stop.hazard.until - NOW));
}

TEST(each_queue_stops_where_the_table_says) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check_row(&rows[i], true);
        if (!strchr(rows[i].past, '?'))
            check_row(&rows[i], false);
    }
}

static const char *repeated(const char *start, char letter, size_t count, const char *end) {
    char *middle = arena_alloc(arena, count + 1);
    memset(middle, letter, count);
    return str_concat(arena, WORDS(start, middle, end));
}

static int plans_for(size_t edits) {
    TimelineRow row = {.past = repeated("aA", 'A', edits, ""), .queue = repeated("B", 'B', edits, "")};
    Letters letters;
    Timeline timeline = timeline_of(&row, true, &letters);
    assert_int_equal(timeline_find_stop(&timeline).held, 1);
    return letters.plans;
}

TEST(the_number_of_plans_does_not_grow_with_the_edits) {
    assert_int_equal(plans_for(400), plans_for(2));
}

static const char *random_letters(uint64_t *seed, size_t count) {
    char *text = arena_alloc(arena, count + 1);
    for (size_t i = 0; i < count; i++)
        text[i] = i > 0 && random_below(seed, 2) ? text[i - 1] : "aAbB-"[random_below(seed, 5)];
    return text;
}

/* The rule itself, with no short cut. */
static bool is_safe_by_rule(const Letters *letters, int to) {
    const char *at = letters->states + letters->now;
    for (int step = 1; step <= to; step++)
        if (loses(at[step - 1], at[step]))
            return true;
    for (int from = -letters->now; from <= 0; from++)
        if (loses(at[from], at[to]) && !loses(at[from], at[0]))
            return false;
    return true;
}

TEST(the_short_cuts_find_the_stop_that_the_rule_does) {
    uint64_t seed = 13;
    for (int round = 0; round < 3000; round++) {
        TimelineRow row = {.past = random_letters(&seed, 1 + random_below(&seed, 5))};
        row.queue = random_letters(&seed, 1 + random_below(&seed, 6));
        Letters letters;
        Timeline timeline = timeline_of(&row, true, &letters);
        int newest = (int)timeline.queue.len;
        while (newest > 0 && !is_safe_by_rule(&letters, newest))
            newest--;
        if (timeline_find_stop(&timeline).send != newest)
            fail_test("%s then %s: the stop is %d", row.past, row.queue, newest);
    }
}

static Moment moment(Millis time, int64_t boot, Millis uptime) {
    return (Moment){time, boot, time - uptime};
}

TEST(a_span_is_what_has_surely_passed_whatever_the_clock_says) {
    const struct {
        Moment then, now;
        Millis span;
    } spans[] = {
        {moment(NOW, 1, HOURS(1)), moment(NOW + 5000, 1, HOURS(1) + 5003), 5000},
        {moment(NOW, 1, HOURS(1)), moment(NOW + HOURS(24), 1, HOURS(1) + 5000), 5000},
        {moment(NOW, 1, HOURS(1)), moment(NOW - HOURS(24), 1, HOURS(1) + 5000), 5000},
        {moment(NOW, 1, HOURS(1)), moment(NOW + HOURS(24), 2, 5000), 5000}, /* a reboot */
        {moment(NOW, 1, HOURS(1)), moment(NOW - HOURS(24), 2, 5000), 5000},
        {moment(NOW, 1, HOURS(1)), moment(NOW + 5000, 2, HOURS(99)), 5000}, /* another machine */
        {{.time = NOW}, moment(NOW + HOURS(24), 2, 5000), HOURS(24)},       /* a format 1 ledger */
    };
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        ClockRewind rewind = clock_rewind_from(spans[i].now);
        assert_int_equal(spans[i].now.time - clock_rewind(&rewind, spans[i].then), spans[i].span);
    }
}

TEST(a_reboot_makes_only_the_last_moments_before_it_new) {
    Moment now = moment(NOW, 2, 5000);
    ClockRewind rewind = clock_rewind_from(now);
    assert_int_equal(NOW - clock_rewind(&rewind, moment(NOW - HOURS(5), 1, HOURS(9))), 5000);
    assert_int_equal(NOW - clock_rewind(&rewind, moment(NOW - HOURS(7), 1, HOURS(7))), 5000 + HOURS(2));
}

RUN_TESTS(UNIT_TEST(each_queue_stops_where_the_table_says),
          UNIT_TEST(the_number_of_plans_does_not_grow_with_the_edits),
          UNIT_TEST(the_short_cuts_find_the_stop_that_the_rule_does),
          UNIT_TEST(a_span_is_what_has_surely_passed_whatever_the_clock_says),
          UNIT_TEST(a_reboot_makes_only_the_last_moments_before_it_new))
