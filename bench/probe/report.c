#include "probe/probe.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>

static FILE *report;

static void open_report(void)
{
    const char *path = getenv("BENCH_PROBE_REPORT");
    report = path ? fopen(path, "ae") : stderr;
    if (!report)
        err(EXIT_FAILURE, "%s", path);
}

FILE *probe_report(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_report);
    return report;
}
