#include "runtime/host/profile.h"

#include "base/settings.h"
#include "base/text.h"
#include "base/write_guard.h"
#include "isa/cpu.h"
#include "runtime/host/lock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    struct row *next;
    uint64_t calls, run_nanoseconds, build_nanoseconds;
    unsigned width; // of the latest launch
    char name[];
} row;

static struct {
    lock guard;
    row *rows;
    uint64_t program_count, program_nanoseconds;
} profile;

// A forked child reports only its own work.
static void start_afresh(void)
{
    for (row *each = profile.rows; each; each = each->next)
        each->calls = each->run_nanoseconds = each->build_nanoseconds = 0;
    profile.program_count = profile.program_nanoseconds = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

// Returns NULL when memory runs out.
static row *find_row(const char *name)
{
    for (row *each = profile.rows; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return each;
    size_t name_bytes = strlen(name) + 1;
    row *added = calloc(1, sizeof *added + name_bytes);
    if (added) {
        memcpy(added->name, name, name_bytes);
        added->next = profile.rows;
        profile.rows = added;
    }
    return added;
}

static void add(const char *kernel, const row *amounts)
{
    if (!settings_get()->profile)
        return;
    lock_acquire(&profile.guard);
    row *sums = find_row(kernel);
    if (sums) {
        sums->calls += amounts->calls;
        sums->run_nanoseconds += amounts->run_nanoseconds;
        sums->build_nanoseconds += amounts->build_nanoseconds;
        sums->width = amounts->calls ? amounts->width : sums->width;
    }
    lock_release(&profile.guard);
}

void profile_add_launch(const char *kernel, uint64_t nanoseconds, unsigned width)
{
    add(kernel, &(row){.calls = 1, .run_nanoseconds = nanoseconds, .width = width});
}

void profile_add_kernel_build(const char *kernel, uint64_t nanoseconds)
{
    add(kernel, &(row){.build_nanoseconds = nanoseconds});
}

void profile_add_program_build(uint64_t nanoseconds)
{
    if (!settings_get()->profile)
        return;
    lock_acquire(&profile.guard);
    profile.program_count++;
    profile.program_nanoseconds += nanoseconds;
    lock_release(&profile.guard);
}

static row *take_slowest(void)
{
    row **slowest = &profile.rows;
    for (row **link = &profile.rows; *link; link = &(*link)->next)
        if ((*link)->run_nanoseconds > (*slowest)->run_nanoseconds)
            slowest = link;
    row *taken = *slowest;
    if (taken)
        *slowest = taken->next;
    return taken;
}

static void print_row(const row *each)
{
    text_print(stderr, "%10" PRIu64 " %11.3f %11.2f %9.1f %5u  %s\n", each->calls,
               each->run_nanoseconds / 1e6, each->run_nanoseconds / 1e3 / each->calls,
               each->build_nanoseconds / 1e6, each->width, each->name);
}

__attribute__((destructor)) static void print_profile(void)
{
    cpu_float_state saved = cpu_float_enter(); // the host may have traps on
    write_guard guard = write_guard_begin();
    lock_acquire(&profile.guard);
    bool has_heading = false;
    for (row *each; (each = take_slowest()); free(each)) {
        if (each->calls == 0)
            continue;
        if (!has_heading) {
            fflush(stdout);
            fprintf(stderr, "%10s %11s %11s %9s %5s  %s\n", "calls", "total ms", "mean us",
                    "build ms", "width", "kernel");
        }
        has_heading = true;
        print_row(each);
    }
    if (profile.program_count > 0)
        fprintf(stderr, "Program builds: %" PRIu64 ", in %.1f ms\n", profile.program_count,
                profile.program_nanoseconds / 1e6);
    lock_release(&profile.guard);
    write_guard_end(&guard);
    cpu_float_leave(saved);
}
