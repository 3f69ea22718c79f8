#include "runtime/build/client.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/settings.h"
#include "protocol/message.h"
#include "protocol/record.h"
#include "runtime/build/process.h"
#include "runtime/host/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_COMPILERS = 32,
    MAX_LAST_WORDS = 2000,
};

// Some hosts close descriptors that are not theirs, and the number is then reused.
typedef struct owned_file {
    int number; // zero for none
    dev_t device;
    ino_t inode;
} owned_file;

// Belongs to the thread that set `taken`.
typedef struct connection {
    atomic_bool taken;
    pid_t process;
    owned_file socket, far_end;
    owned_file errors; // a file in memory that is the compiler's standard error
} connection;

static connection connections[MAX_COMPILERS];
static atomic_bool has_been_used;

typedef enum outcome {
    OUTCOME_DONE,
    OUTCOME_UNHEARD, // the compiler was gone before it saw the request
    OUTCOME_DIED,
    OUTCOME_LATE,
    OUTCOME_NO_MEMORY,
} outcome;

// Moves the descriptor clear of the standard streams, which a host may have closed and still use.
static bool own(owned_file *file, int number)
{
    if (number >= 0 && number <= MESSAGE_SOCKET) {
        int low = number;
        number = fcntl(low, F_DUPFD_CLOEXEC, MESSAGE_SOCKET + 1);
        close(low);
    }
    struct stat status;
    if (number < 0 || fstat(number, &status) != 0)
        return false;
    *file = (owned_file){number, status.st_dev, status.st_ino};
    return true;
}

static bool is_still_owned(const owned_file *file)
{
    struct stat status;
    return file->number && fstat(file->number, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

static void disown(owned_file *file)
{
    if (is_still_owned(file))
        close(file->number);
    file->number = 0;
}

static void disconnect(connection *compiler)
{
    disown(&compiler->socket);
    disown(&compiler->far_end);
    disown(&compiler->errors);
    process_forget(compiler->process);
    compiler->process = 0;
}

// The parent's compilers must neither hear from a forked child nor be kept alive by it.
static void disconnect_in_child(void)
{
    for (connection *compiler = connections; compiler < connections + MAX_COMPILERS; compiler++) {
        disconnect(compiler);
        compiler->taken = false;
    }
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, disconnect_in_child);
}

// Returns zero or an errno value.
static int start_compiler(connection *compiler)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    bool has_near = own(&compiler->socket, ends[0]), has_far = own(&compiler->far_end, ends[1]);
    if (!has_near || !has_far || !own(&compiler->errors, memfd_create("weft", MFD_CLOEXEC)))
        return errno;
    int error =
        process_start(compiler->far_end.number, compiler->errors.number, &compiler->process);
    disown(&compiler->far_end);
    if (!error)
        log_print(LOG_INFO, "started the compiler, process %d", compiler->process);
    return error;
}

// The lowest free one, which is the likeliest to have a process already.
static connection *take_connection(void)
{
    for (;; usleep(1000))
        for (connection *compiler = connections; compiler < connections + MAX_COMPILERS; compiler++)
            if (!atomic_exchange(&compiler->taken, true))
                return compiler;
}

static uint64_t time_limit_seconds(void)
{
    uint64_t seconds = settings_get()->build_seconds;
    return seconds ? min_u64(seconds, UINT32_MAX) : BUILD_DEFAULT_SECONDS;
}

// Sends all of `data` for POLLOUT, or fills it for POLLIN.
static outcome transfer(int socket, short direction, void *data, size_t size)
{
    uint64_t deadline = clock_nanoseconds() + time_limit_seconds() * 1000000000;
    for (char *next = data; size;) {
        ssize_t count = direction == POLLOUT ? send(socket, next, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                             : recv(socket, next, size, MSG_DONTWAIT);
        if (count > 0) {
            next += count;
            size -= (size_t)count;
            continue;
        }
        if (count == 0 || (errno != EAGAIN && errno != EINTR))
            return OUTCOME_DIED;
        uint64_t now = clock_nanoseconds();
        if (now >= deadline)
            return OUTCOME_LATE;
        poll(&(struct pollfd){.fd = socket, .events = direction}, 1,
             (int)min_u64(divide_up(deadline - now, 1000000), INT_MAX));
    }
    return OUTCOME_DONE;
}

static outcome converse(int socket, byte_span request, byte_buffer *reply)
{
    uint64_t size = request.size;
    outcome result = transfer(socket, POLLOUT, &size, sizeof size);
    if (result == OUTCOME_DONE)
        result = transfer(socket, POLLOUT, (char *)request.data, request.size);
    if (result == OUTCOME_LATE)
        return result;
    char accepted;
    outcome heard = transfer(socket, POLLIN, &accepted, sizeof accepted);
    if (heard != OUTCOME_DONE)
        return heard == OUTCOME_DIED ? OUTCOME_UNHEARD : heard;
    if (result == OUTCOME_DONE)
        result = transfer(socket, POLLIN, &size, sizeof size);
    if (result != OUTCOME_DONE)
        return result;
    if (!bytes_extend(reply, size))
        return OUTCOME_NO_MEMORY;
    return transfer(socket, POLLIN, reply->data, size);
}

static void explain_death(const connection *compiler, byte_buffer *log)
{
    char words[MAX_LAST_WORDS];
    off_t end = lseek(compiler->errors.number, 0, SEEK_END);
    off_t start = end > MAX_LAST_WORDS ? end - MAX_LAST_WORDS : 0;
    ssize_t count = pread(compiler->errors.number, words, sizeof words, start);
    if (count > 0)
        bytes_printf(log, "error: the compiler stopped: %.*s", (int)count, words);
    else
        bytes_printf(log, "error: the compiler was killed, by a signal from another process or "
                          "because the system ran out of memory\n");
}

static build_status ask_on(connection *compiler, byte_span request, byte_buffer *reply,
                           byte_buffer *log)
{
    outcome result = OUTCOME_UNHEARD;
    if (is_still_owned(&compiler->socket) && is_still_owned(&compiler->errors))
        result = converse(compiler->socket.number, request, reply);
    if (result == OUTCOME_UNHEARD) {
        disconnect(compiler);
        int error = start_compiler(compiler);
        if (error) {
            bytes_printf(log, "error: cannot start the compiler %s: %s\n", process_compiler_path(),
                         strerror(error));
            return error == ENOMEM ? BUILD_NO_MEMORY : BUILD_COMPILER_LOST;
        }
        result = converse(compiler->socket.number, request, reply);
    }
    if (result == OUTCOME_DONE || result == OUTCOME_NO_MEMORY)
        return result == OUTCOME_DONE ? BUILD_OK : BUILD_NO_MEMORY;
    if (result == OUTCOME_LATE)
        bytes_printf(log,
                     "error: the compiler passed its time limit of %" PRIu64
                     " s (WEFT_BUILD_SECONDS)\n",
                     time_limit_seconds());
    else
        explain_death(compiler, log);
    return BUILD_COMPILER_LOST;
}

bool client_has_been_used(void)
{
    return atomic_load(&has_been_used);
}

build_status client_ask(byte_span request, byte_buffer *reply, byte_buffer *log)
{
    atomic_store(&has_been_used, true);
    connection *compiler = take_connection();
    build_status status = ask_on(compiler, request, reply, log);
    if (status != BUILD_OK)
        disconnect(compiler);
    compiler->taken = false;
    return status;
}

build_status client_read_reply(const byte_buffer *reply, byte_buffer *log)
{
    byte_span diagnostics = record_get(bytes_span(reply), REPLY_LOG);
    if (diagnostics.size)
        bytes_append(log, diagnostics.data, diagnostics.size);
    return record_get_number(bytes_span(reply), REPLY_STATUS);
}
