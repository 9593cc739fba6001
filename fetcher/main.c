/* custody-fetcher: fetches the charts that it is asked for, if the config allows them. charts/fetch.h has
 * the form of its input and output. Each repository gets a process, so a slow one holds up no other. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/confine.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "charts/store.h"
#include "fetcher/fetcher.h"

enum { MOST_AT_ONCE = 12, CANNOT_RUN = 2 };

static const char usage[] =
    "usage: custody-fetcher [--git-dir DIR] [--allow PREFIX]... [--wait DURATION]\n\n"
    "The hook, the daemon and `custody charts fetch` run this. It reads a JSON array of Helm charts on\n"
    "standard input, fetches into the store those that the config allows, and prints a line for each.\n\n"
    "Example:\n  custody charts fetch -C /srv/git/fleet.git\n";

typedef struct {
    size_t index; /* in the input */
    ChartRef ref;
} Order;

typedef VEC(Order) Orders;

typedef struct {
    Arena *arena;
    char **arguments;
    ChartSet *charts;
    Millis deadline;
    Map by_url; /* of Orders */
    bool done;
    Error err;
} Fetcher;

/* The line is written at once, so those of several processes do not mix. */
static void report(Arena *arena, size_t index, ChartAnswer answer) {
    json_t *record =
        json_pack("{sI so}", "index", (json_int_t)index, "answer", chart_answer_to_json(&answer));
    char *line = json_dumps(json_owned(arena, record), JSON_COMPACT);
    arena_defer(arena, free, line);
    if (line)
        (void)file_write_all(STDOUT_FILENO, bytes_of(str_concat(arena, WORDS(line, "\n"))));
}

static void conclude(const Fetch *fetch, const Order *order, ChartAnswer answer) {
    Error err = error_in(fetch->arena);
    answer.time = clock_now();
    if (!chart_store_put_answer(fetch->charts->store, &order->ref, &answer, &err) &&
        answer.state == CHART_STORED)
        answer = (ChartAnswer){CHART_UNREACHABLE, .why = err.message, .time = answer.time};
    report(fetch->arena, order->index, answer);
}

static void fetch_from_one(const Fetcher *fetcher, const Orders *orders) {
    Arena *arena = fetcher->arena;
    Fetch fetch = {arena, fetcher->charts, fetcher->deadline, .session = http_session_new(arena)};
    const ChartRef *first = &orders->items[0].ref;
    Strings names = {0};
    vec_each (order, orders)
        vec_push(arena, &names, order.ref.name);
    ChartIndex index;
    bool usable = chart_ref_is_oci(first) || repository_read_index(&fetch, first->url, &names, &index);
    vec_each_ref (order, orders) {
        ChartAnswer answer = {0};
        bool stored =
            usable && (chart_ref_is_oci(first) ? registry_fetch(&fetch, &order->ref, &answer)
                                               : repository_fetch(&fetch, &index, &order->ref, &answer));
        conclude(&fetch, order, stored ? answer : fetch.failure);
    }
}

static bool fetch_all(Fetcher *fetcher) {
    size_t running = 0;
    vec_each (entry, &fetcher->by_url) {
        if (running == MOST_AT_ONCE && wait(NULL) > 0)
            running--;
        pid_t pid = fetcher->by_url.len > 1 ? process_fork() : -1;
        if (pid <= 0)
            fetch_from_one(fetcher, entry.value);
        if (pid == 0)
            _exit(0);
        running += pid > 0;
    }
    while (wait(NULL) > 0)
        continue;
    chart_store_prune(fetcher->arena, fetcher->charts->store);
    return true;
}

static bool read_orders(Fetcher *fetcher) {
    Arena *arena = fetcher->arena;
    Bytes input;
    if (!file_read_all(arena, STDIN_FILENO, "standard input", &input, &fetcher->err))
        return false;
    const json_t *refs = json_owned(arena, json_loadb(input.data, input.len, 0, NULL));
    for (size_t i = 0; i < json_array_size(refs); i++) {
        Order order = {i, chart_ref_from_json(arena, json_array_get(refs, i))};
        const char *fault = chart_ref_normalise(arena, &order.ref);
        if (fault || !chart_prefixes_cover(&fetcher->charts->allow, order.ref.url)) {
            report(arena, i,
                   (ChartAnswer){CHART_NOT_ALLOWED, .why = str_or(fault, "it is not under charts.allow")});
            continue;
        }
        Orders *orders = MAP_ENSURE(arena, &fetcher->by_url, order.ref.url, Orders);
        vec_push(arena, orders, order);
    }
    return json_is_array(refs) || fail(&fetcher->err, "the input is no JSON array");
}

static bool read_arguments(Fetcher *fetcher) {
    Arena *arena = fetcher->arena;
    const char *git_dir = NULL, *fault;
    Strings allow = {0};
    Millis wait = MINUTES(1);
    for (char **word = fetcher->arguments; *word; word += 2) {
        const char *prefix = word[1] ? chart_prefix_normalise(arena, word[1], &fault) : NULL;
        if (str_eq(*word, "--git-dir") && word[1])
            git_dir = word[1];
        else if (str_eq(*word, "--allow") && prefix)
            vec_push(arena, &allow, prefix);
        else if (!str_eq(*word, "--wait") || !word[1] || !duration_parse(word[1], &wait))
            return fail(&fetcher->err, "cannot make sense of %s (see custody-fetcher --help)", *word);
    }
    fetcher->deadline = clock_monotonic() + wait;
    const Config *config = config_load(arena, git_dir, &fetcher->err);
    if (!config)
        return false;
    fetcher->charts = charts_open(arena, config->charts, git_dir);
    vec_append(arena, &fetcher->charts->allow, &allow);
    return true;
}

/* What servers send is no more trusted than what is pushed. */
static bool confine_to_store(Fetcher *fetcher) {
    const char *store = fetcher->charts->store;
    if (!store)
        return fail(&fetcher->err, CHART_NO_STORE);
    if (!chart_store_make(store, &fetcher->err))
        return false;
    if (confine_is_wanted())
        confine_writes(&(Strings){&store, 1, 1});
    return true;
}

static void run(void *context) {
    Fetcher *fetcher = context;
    fetcher->done = read_arguments(fetcher) && http_load(&fetcher->err) && confine_to_store(fetcher) &&
                    read_orders(fetcher) && fetch_all(fetcher);
}

int main(int argc, char **argv) {
    if (argc == 2 && words_contain(WORDS("--help", "--version"), argv[1])) {
        fputs(str_eq(argv[1], "--help") ? usage : "custody-fetcher " CUSTODY_VERSION "\n", stdout);
        return 0;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    Arena *arena = arena_new(NULL, "fetcher");
    Fetcher fetcher = {arena, argv + (argc > 0), .err = error_in(arena)};
    if (!attempt(run, &fetcher, &fetcher.err) || !fetcher.done)
        fprintf(stderr, "custody-fetcher: %s\n", text_line(arena, error_format(&fetcher.err)));
    arena_free(arena);
    return fetcher.done ? 0 : CANNOT_RUN;
}
