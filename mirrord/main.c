/* custody-mirrord: sends accepted commits to the mirrors, and tells Flux. */
#include <getopt.h>
#include <stdio.h>

#include "base/text.h"
#include "config/daemon.h"
#include "mirrord/endpoint.h"
#include "mirrord/supervisor.h"
#include "net/http.h"

static const char help[] = "usage: custody-mirrord [--once] [--listen ADDRESS] [--log text|json] [REPO...]\n"
                           "\n"
                           "Sends each repository's accepted commits to its mirrors, and then calls the\n"
                           "webhooks of Flux or Argo CD. With no REPO it serves those that the server's\n"
                           "config lists. SIGHUP reloads the config, and SIGTERM stops it.\n"
                           "\n"
                           "  -C REPO            the same as naming REPO\n"
                           "  --once             do all that is due and wait for nothing; exit 0 if every\n"
                           "                     mirror and receiver is up to date, else 1\n"
                           "  --listen ADDRESS   where to serve /metrics and /healthz, or off\n"
                           "                     (default " DEFAULT_LISTEN ")\n"
                           "  --log text|json    the format of the log on standard error\n"
                           "  --version, --help\n"
                           "\n"
                           "Example:\n"
                           "  custody-mirrord --once /srv/git/fleet.git\n";

enum { GO_ON = -1 };

static int read_options(Arena *arena, int argc, char **argv, DaemonOptions *options) {
    static const struct option known[] = {
        {"once", no_argument, NULL, 'o'},      {"listen", required_argument, NULL, 'l'},
        {"log", required_argument, NULL, 'f'}, {"version", no_argument, NULL, 'V'},
        {"help", no_argument, NULL, 'h'},      {0},
    };
    for (int option; (option = getopt_long(argc, argv, "hC:", known, NULL)) != -1;) {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? help : "custody-mirrord " CUSTODY_VERSION "\n", stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'o') {
            options->once = true;
        } else if (option == 'l') {
            options->listen = optarg;
        } else if (option == 'C') {
            vec_push(arena, &options->repositories, optarg);
        } else if (option != 'f' || (options->log_format = str_index(optarg, log_format_names)) < 0) {
            fprintf(stderr, "custody-mirrord: %ssee --help\n",
                    option == 'f' ? "--log takes text or json; " : "");
            return EXIT_CANNOT_RUN;
        }
    }
    for (int i = optind; i < argc; i++)
        vec_push(arena, &options->repositories, argv[i]);
    return GO_ON;
}

int main(int argc, char **argv) {
    Arena *arena = arena_new(NULL, "daemon");
    Error err = error_in(arena);
    DaemonOptions options = {.log_format = -1};
    int status = read_options(arena, argc, argv, &options);
    if (status == GO_ON && !http_load(&err))
        status = EXIT_CANNOT_RUN;
    if (status == GO_ON)
        status = supervise(arena, &options, &err);
    if (status == EXIT_CANNOT_RUN && err.message)
        fprintf(stderr, "custody-mirrord: %s\n", text_line(arena, error_format(&err)));
    arena_free(arena);
    return status;
}
