#include "differential/worker.h"

#include "support/host.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_BYTES = 1 << 14,
};

struct worker_request {
    uint64_t seed;
    launch_size size;
    char source[1 << 20];
};

static void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        host_fail("mmap: %m");
    return memory;
}

static __attribute__((noreturn)) void serve(const worker *child, int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(child->log_file, STDERR_FILENO);
    setenv("WEFT_LOG", "info", true);
    unsetenv("WEFT_WIDTH");
    unsetenv("WEFT_EXECUTOR");
    unsetenv("WEFT_CODE");
    unsetenv("WEFT_SCHEDULE");
    if (*child->setting)
        putenv((char *)child->setting);
    for (char token; read(socket, &token, 1) == 1;) {
        plan kernel = plan_make(child->request->seed);
        launch_run(&kernel, child->request->size, child->request->source, child->results);
        send(socket, &token, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void start(worker *child)
{
    if (!child->request) {
        child->request = shared_memory(sizeof *child->request);
        child->results = shared_memory(sizeof *child->results);
        child->log = shared_memory(LOG_BYTES);
        child->log_file = memfd_create("log", MFD_CLOEXEC);
    }
    int ends[2];
    fflush(stdout);
    if (fcntl(child->log_file, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        host_fail("cannot set up a worker: %m");
    child->process = fork();
    if (child->process < 0)
        host_fail("fork: %m");
    if (child->process == 0)
        serve(child, ends[1]);
    close(ends[1]);
    child->socket = ends[0];
}

static int end_process(worker *child)
{
    int status;
    kill(child->process, SIGKILL);
    waitpid(child->process, &status, 0);
    close(child->socket);
    child->process = 0;
    return status;
}

static const char *exchange(worker *child)
{
    char token = 0;
    send(child->socket, &token, 1, MSG_NOSIGNAL);
    if (poll(&(struct pollfd){.fd = child->socket, .events = POLLIN}, 1, 1000 * child->patience) !=
        1) {
        end_process(child);
        return "hang";
    }
    if (read(child->socket, &token, 1) == 1)
        return NULL;
    return WIFSIGNALED(end_process(child)) ? "crash" : "OpenCL error";
}

const char *worker_run(worker *child, uint64_t seed, launch_size size, const char *source)
{
    if (!child->process)
        start(child);
    child->request->seed = seed;
    child->request->size = size;
    snprintf(child->request->source, sizeof child->request->source, "%s", source);
    const char *failure = exchange(child);
    ssize_t length = pread(child->log_file, child->log, LOG_BYTES - 1, 0);
    if (length < 0 || ftruncate(child->log_file, 0) != 0)
        host_fail("cannot read a worker's log: %m");
    child->log[length] = '\0';
    return failure;
}

void worker_stop(worker *child)
{
    if (child->process)
        end_process(child);
}
