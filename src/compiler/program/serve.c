#include "compiler/program/serve.h"

#include "compiler/program/guard.h"
#include "compiler/program/request.h"
#include "compiler/program/targets.h"
#include "protocol/message.h"
#include "protocol/record.h"

#include <dirent.h>
#include <errno.h>
#include <llvm-c/Core.h>
#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    IDLE_MILLISECONDS = 20 * 1000,
    RETIREMENT_BYTES = 256 << 20, // of heap: a new process is cheap beside such a request
    CLOSE_RANGE_CALL = 436,       // on every instruction set; old headers lack the name
};

static char *heap_start; // malloc has one arena here, which grows by moving the break

static bool receive(void *data, size_t size)
{
    for (char *next = data; size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(MESSAGE_SOCKET, next, size));
        if (count <= 0)
            return false;
        next += count;
        size -= (size_t)count;
    }
    return true;
}

static bool receive_request(byte_buffer *request)
{
    struct pollfd socket = {.fd = MESSAGE_SOCKET, .events = POLLIN};
    uint64_t size;
    char accepted = MESSAGE_ACCEPTED;
    if (TEMP_FAILURE_RETRY(poll(&socket, 1, IDLE_MILLISECONDS)) != 1 ||
        !receive(&size, sizeof size))
        return false;
    if (!span_write_file(SPAN_OF_OBJECT(accepted), MESSAGE_SOCKET))
        return false;
    if (!bytes_extend(request, size))
        abort();
    return receive(request->data, size);
}

static bool send_reply(const compiler_job *job, const byte_buffer *output)
{
    byte_buffer reply = {0};
    bytes_extend(&reply, sizeof(uint64_t));
    record_put_number(&reply, REPLY_STATUS, job->failed ? BUILD_FAILED : BUILD_OK);
    record_put_number(&reply, REPLY_UNREPEATABLE, job->used_clock);
    record_put(&reply, REPLY_LOG, bytes_span(&job->log));
    record_put(&reply, REPLY_OUTPUT, bytes_span(output));
    bytes_append(&reply, job->dependencies.data, job->dependencies.size);
    if (reply.failed || output->failed || job->log.failed || job->dependencies.failed)
        abort();
    *(uint64_t *)reply.data = reply.size - sizeof(uint64_t);
    bool sent = span_write_file(bytes_span(&reply), MESSAGE_SOCKET);
    bytes_free(&reply);
    return sent;
}

// Relative paths start at the host's folder. Between requests this process keeps no mount busy.
static void enter_folder(const char *path)
{
    if (chdir(path) != 0 && chdir("/") != 0)
        abort();
}

// The host goes on while the job is torn down.
static bool answer(byte_span request)
{
    compiler_job job;
    byte_buffer output = {0};
    job_open(&job);
    LLVMContextSetDiscardValueNames(job.context, true);
    enter_folder(record_get_string(request, REQUEST_TAG_FOLDER));
    request_run(&job, request, &output);
    enter_folder("/");
    bool go_on = send_reply(&job, &output) && (char *)sbrk(0) - heap_start < RETIREMENT_BYTES;
    if (go_on)
        job_close(&job);
    bytes_free(&output);
    return go_on;
}

static void *answer_requests(void *unused)
{
    (void)unused;
    for (byte_buffer request = {0}; receive_request(&request) && answer(bytes_span(&request));)
        bytes_free(&request);
    _exit(EXIT_SUCCESS);
}

// A pipe or a lock of the host's must end when the host closes it.
static void close_inherited_descriptors(void)
{
    if (syscall(CLOSE_RANGE_CALL, MESSAGE_SOCKET + 1, ~0U, 0) == 0)
        return;
    DIR *descriptors = opendir("/proc/self/fd"); // before Linux 5.9
    if (!descriptors)
        return;
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (number > MESSAGE_SOCKET && number != dirfd(descriptors))
            close(number);
    }
    closedir(descriptors);
}

int serve_host(const char *cpu)
{
    close_inherited_descriptors();
    heap_start = sbrk(0);
    // Memory that one request frees serves the next, instead of being faulted in again.
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 8 << 20);

    target_initialise();
    pthread_t worker;
    if (!guard_start_thread(&worker, answer_requests, NULL))
        return EXIT_FAILURE;
    targets_warm_up(cpu);
    struct pollfd hang_up = {.fd = MESSAGE_SOCKET, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1));
    _exit(EXIT_SUCCESS); // LLVM's destructors must not run under the worker
}
