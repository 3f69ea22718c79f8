#include "compiler/program/guard.h"

#include "base/bytes.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "compiler/program/guard_bridge.h"
#include "protocol/message.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 20,
    GUARD_BYTES = 1 << 20,
};

static struct {
    void *(*work)(void *);
    uintptr_t stack_top;
    char memory_message[128];
} watched;

static const char *const crash_names[] = {
    [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGILL] = "SIGILL",
    [SIGFPE] = "SIGFPE",   [SIGABRT] = "SIGABRT", [SIGTRAP] = "SIGTRAP",
};

static void say(const char *text)
{
    span_write_file(span_of_string(text), STDERR_FILENO);
}

static void run_out_of_memory(void)
{
    say(watched.memory_message);
    _exit(EXIT_FAILURE);
}

static void explain_crash(int signal, siginfo_t *details, void *context)
{
    (void)context;
    uintptr_t depth = watched.stack_top - (uintptr_t)details->si_addr;
    if (signal == SIGABRT && errno == ENOMEM) {
        run_out_of_memory();
    } else if (signal == SIGSEGV && depth < STACK_BYTES + 2 * GUARD_BYTES) {
        say("the source is nested too deeply for the limit on the compiler's stack\n");
    } else {
        say("it crashed with ");
        say(crash_names[signal]);
        say("\n");
    }
    _exit(128 + signal);
}

static void catch_crashes(void)
{
    struct sigaction action = {.sa_sigaction = explain_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t signal = 0; signal < COUNT_OF(crash_names); signal++)
        if (crash_names[signal])
            sigaction((int)signal, &action, NULL);
}

static void limit_memory(void)
{
    uint64_t bytes = settings_get()->build_memory;
    if (!bytes)
        bytes = BUILD_DEFAULT_MEMORY_BYTES;
    snprintf(watched.memory_message, sizeof watched.memory_message,
             "it ran out of memory; its limit is %" PRIu64 " MiB (WEFT_BUILD_MEMORY)\n",
             bytes >> 20);
    struct rlimit limit;
    getrlimit(RLIMIT_DATA, &limit);
    limit.rlim_cur = min_u64(limit.rlim_cur, max_u64(bytes, bytes + STACK_BYTES));
    setrlimit(RLIMIT_DATA, &limit);
    guard_on_failed_allocation(run_out_of_memory);
}

static void *run_watched(void *argument)
{
    static char signal_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    watched.stack_top = (uintptr_t)__builtin_frame_address(0);
    return watched.work(argument);
}

bool guard_start_thread(pthread_t *thread, void *(*work)(void *), void *argument)
{
    watched.work = work;
    limit_memory();
    catch_crashes();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setguardsize(&attributes, GUARD_BYTES);
    int error = pthread_create(thread, &attributes, run_watched, argument);
    pthread_attr_destroy(&attributes);
    if (error)
        fprintf(stderr, "cannot start the compiler's thread: %s\n", strerror(error));
    return !error;
}
