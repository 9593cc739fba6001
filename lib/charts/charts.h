/* The remote charts that the renders of one repository ask for.
 *
 * A render never waits for the network. It asks for a reference, and gets what the store has. The answer
 * is kept, so both sides of a push see the same chart even if a tag moves meanwhile. Whoever started the
 * renders may then fetch what was missing, and render again. */
#pragma once

#include "base/map.h"
#include "charts/chart.h"
#include "config/config.h"

/* Why a judgement needs a chart: for an earlier commit, for either side, or for a release that changes. */
typedef enum { CHART_OF_PAST, CHART_OF_SIDE, CHART_OF_CHANGE } ChartNeed;

typedef struct {
    ChartRef ref; /* in normal form */
    ChartAnswer answer;
    const char *name; /* the reference, for messages */
    bool allowed;     /* its URL is under charts.allow */
    bool asked;       /* this process has tried to fetch it */
    Strings owners;   /* the names of those that asked for it */
    Map has_owner;    /* the same, as a set */
    Bytes archive;    /* once it has been read */
    ChartNeed need;
    ChartAnswer earlier;     /* what the store had, if fetching gave another archive */
    const char *not_renewed; /* why fetching a stored chart again gave nothing */
} RemoteChart;

typedef VEC(RemoteChart *) RemoteCharts;

typedef struct ChartSet ChartSet;

struct ChartSet {
    Arena *arena;
    const ChartsConfig *config;
    Strings allow;          /* the config's, and any from the command line */
    const char *git_dir;    /* NULL for a plain directory */
    const char *store;      /* NULL if there is no place for one */
    Map by_key;             /* of RemoteChart, in the order of asking */
    Map as_written;         /* the same, by the keys of references that are not in normal form */
    bool looks_back;        /* see charts_look_back */
    VEC(ChartSet *) linked; /* itself, and those of the fleets that read the repository */
};

/* Reads nothing yet. `git_dir` may be NULL. */
ChartSet *charts_open(Arena *arena, const ChartsConfig *config, const char *git_dir);

/* Says whether the next renders, here and in the linked sets, are of the past. No push fetches for those. */
void charts_look_back(ChartSet *charts, bool looks_back);

/* Returns what is known of a reference, which `owner` (an Owner.name) needs. It reads no archive, so
 * answer.digest is a cheap key for what is made of the chart. Never NULL, and valid as long as the set. */
const RemoteChart *charts_find(ChartSet *charts, const ChartRef *ref, const char *owner);
/* Gets the archive of a stored chart. Returns false if it turns out to be damaged; the chart then counts
 * as not fetched, so nothing that follows from the failure may be cached under its digest. */
bool charts_read(ChartSet *charts, const RemoteChart *chart, Bytes *archive);
/* Returns a clause such as "the chart oci://ghcr.io/acme/app 1.2.0 is not under charts.allow". */
const char *chart_why_missing(Arena *arena, const RemoteChart *chart);
