#include "runtime/host/trace.h"

#include "base/bytes.h"
#include "base/text.h"
#include "base/write_guard.h"
#include "runtime/host/clock.h"
#include "runtime/host/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 256 << 10,
    FLUSH_NANOSECONDS = 100 * 1000 * 1000,
    FIRST_QUEUE_TRACK = 1 << 30, // above every thread's id
};

static const char ending[] = "\n]\n";

static struct {
    lock guard;
    bool opened, exiting;
    int file; // negative if it could not be opened
    pid_t process;
    off_t length; // without the ending
    uint64_t flushed_at, overlapping_spans;
    byte_buffer pending;
} trace;

static _Thread_local pid_t own_track;

// A forked child gets a file of its own.
static void start_afresh(void)
{
    if (trace.opened && trace.file >= 0)
        close(trace.file);
    memset(&trace, 0, sizeof trace);
    own_track = 0;
}

static void append_string(const char *text)
{
    byte_buffer clean = {0};
    text_append_name(&clean, text);
    bytes_printf(&trace.pending, "\"");
    for (const char *rest = bytes_text(&clean); *rest;) {
        size_t plain = strcspn(rest, "\"\\");
        bytes_append(&trace.pending, rest, plain);
        rest += plain;
        if (*rest)
            bytes_printf(&trace.pending, "\\%c", *rest++);
    }
    bytes_printf(&trace.pending, "\"");
    bytes_free(&clean);
}

// Leaves the event open for more fields.
static void append_event(char phase, unsigned track, const char *name)
{
    bool is_first = trace.length == 0 && trace.pending.size == 0;
    bytes_printf(&trace.pending,
                 "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%u,\"name\":", is_first ? "[" : ",", phase,
                 trace.process, track);
    append_string(name);
}

// Not with %f, which would follow the host's locale.
static void append_time(const char *field, uint64_t nanoseconds)
{
    bytes_printf(&trace.pending, ",\"%s\":%" PRIu64 ".%03u", field, nanoseconds / 1000,
                 (unsigned)(nanoseconds % 1000));
}

static void append_label(const char *kind, unsigned track, const char *label)
{
    append_event('M', track, kind);
    bytes_printf(&trace.pending, ",\"args\":{\"name\":");
    append_string(label);
    bytes_printf(&trace.pending, "}}");
}

static void append_span(unsigned track, const char *category, const char *name, uint64_t start,
                        uint64_t end)
{
    append_event('X', track, name);
    append_time("ts", start);
    append_time("dur", end - start);
    bytes_printf(&trace.pending, ",\"cat\":\"%s\"}", category);
}

// While another process is writing the file, this one's id is added to the name.
static int open_file(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        char own_path[PATH_MAX];
        snprintf(own_path, sizeof own_path, "%s.%d", path, trace.process);
        close(file);
        file = open(own_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    }
    if (file >= 0 && ftruncate(file, 0) == 0)
        return file;
    write_guard_print("weft: cannot write the trace %s: %s\n", path, strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

static void flush(void)
{
    size_t size = trace.pending.size;
    if (size == 0)
        return;
    bytes_append(&trace.pending, ending, strlen(ending));
    write_guard guard = write_guard_begin();
    if (trace.file >= 0 && !trace.pending.failed &&
        pwrite(trace.file, trace.pending.data, trace.pending.size, trace.length) ==
            (ssize_t)trace.pending.size)
        trace.length += size;
    write_guard_end(&guard);
    bytes_free(&trace.pending);
}

static void begin_writing(void)
{
    lock_acquire(&trace.guard);
    if (trace.opened)
        return;
    trace.opened = true;
    trace.process = getpid();
    trace.file = open_file(settings_get()->trace);
    append_label("process_name", trace.process, program_invocation_short_name);
}

static void end_writing(uint64_t now)
{
    if (trace.exiting || trace.pending.size > FLUSH_BYTES ||
        now > trace.flushed_at + FLUSH_NANOSECONDS) {
        flush();
        trace.flushed_at = now;
    }
    lock_release(&trace.guard);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

__attribute__((destructor)) static void flush_at_exit(void)
{
    lock_acquire(&trace.guard);
    trace.exiting = true;
    end_writing(0);
}

uint64_t trace_begin(void)
{
    return trace_enabled() ? clock_nanoseconds() : 0;
}

void trace_on_thread(const char *category, const char *name, uint64_t start)
{
    if (!start)
        return;
    uint64_t end = clock_nanoseconds();
    begin_writing();
    if (!own_track) {
        char label[16] = "";
        pthread_getname_np(pthread_self(), label, sizeof label);
        own_track = (pid_t)syscall(SYS_gettid);
        append_label("thread_name", own_track, label);
    }
    append_span(own_track, category, name, start, end);
    end_writing(end);
}

void trace_on_queue(unsigned queue, bool may_overlap, const char *name, uint64_t start)
{
    if (!start)
        return;
    uint64_t end = clock_nanoseconds();
    begin_writing();
    if (may_overlap) {
        trace.overlapping_spans++;
        for (const char *phase = "be"; *phase; phase++) {
            append_event(*phase, FIRST_QUEUE_TRACK + queue, name);
            append_time("ts", *phase == 'b' ? start : end);
            bytes_printf(&trace.pending,
                         ",\"cat\":\"command\",\"id\":%" PRIu64 ",\"args\":{\"queue\":%u}}",
                         trace.overlapping_spans, queue);
        }
    } else {
        append_span(FIRST_QUEUE_TRACK + queue, "command", name, start, end);
    }
    end_writing(end);
}

void trace_new_queue(unsigned queue)
{
    if (!trace_enabled())
        return;
    char label[32];
    snprintf(label, sizeof label, "queue %u", queue);
    begin_writing();
    append_label("thread_name", FIRST_QUEUE_TRACK + queue, label);
    end_writing(clock_nanoseconds());
}
