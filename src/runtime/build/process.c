#include "runtime/build/process.h"

#include "base/settings.h"
#include "isa/host_cpu.h"
#include "protocol/message.h"
#include "runtime/host/library.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GO_BETWEEN_STACK_BYTES = 256 << 10,
    MAX_VARIABLES = 64,
};

// clone() under the name that sanitizers leave alone: they would take the call for a fork.
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

static char compiler_path[PATH_MAX];

static void find_compiler(void)
{
    library_path_beside_driver("weft-compiler", compiler_path);
}

const char *process_compiler_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_compiler);
    return compiler_path;
}

const char *process_target_cpu(void)
{
    const char *named = settings_get()->cpu;
    return named ? named : host_cpu_get()->description;
}

typedef struct spawn_plan {
    const char *cpu;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    char *variables[MAX_VARIABLES + 1];
    pid_t id;
    int error;
} spawn_plan;

static bool is_inherited(const char *variable)
{
    return strncmp(variable, "WEFT_", strlen("WEFT_")) == 0 ||
           strncmp(variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0;
}

static bool plan_spawn(spawn_plan *plan, int socket, int errors)
{
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count < MAX_VARIABLES; variable++)
        if (is_inherited(*variable))
            plan->variables[count++] = *variable;

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&plan->attributes, &all);
    posix_spawnattr_setsigmask(&plan->attributes, &none);
    posix_spawnattr_setflags(&plan->attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                    POSIX_SPAWN_SETPGROUP);
    return posix_spawn_file_actions_adddup2(&plan->files, socket, MESSAGE_SOCKET) == 0 &&
           posix_spawn_file_actions_adddup2(&plan->files, errors, STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(&plan->files, errors, STDOUT_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(&plan->files, errors, STDIN_FILENO) == 0;
}

// Runs in the host's memory, while the thread that started it is suspended.
static int go_between(void *argument)
{
    spawn_plan *plan = argument;
    char *const words[] = {compiler_path, "--serve", (char *)plan->cpu, NULL};
    plan->error = posix_spawn(&plan->id, compiler_path, &plan->files, &plan->attributes, words,
                              plan->variables);
    return 0;
}

// A child made without an exit signal is invisible to wait(), but exec would give it one. So such a
// child spawns the compiler and exits, which leaves the compiler to init.
static int spawn_orphan(spawn_plan *plan)
{
    char *stack = mmap(NULL, GO_BETWEEN_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous); // the host's handlers must not run in the child
    pid_t child = __clone(go_between, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, plan);
    if (child < 0)
        go_between(plan); // emulators and sandboxes may allow only ordinary children
    else
        waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    munmap(stack, GO_BETWEEN_STACK_BYTES);
    return plan->error;
}

int process_start(int socket, int errors, pid_t *id)
{
    process_compiler_path();
    spawn_plan plan = {.cpu = process_target_cpu()};
    posix_spawn_file_actions_init(&plan.files);
    posix_spawnattr_init(&plan.attributes);
    int error = plan_spawn(&plan, socket, errors) ? spawn_orphan(&plan) : ENOMEM;
    posix_spawnattr_destroy(&plan.attributes);
    posix_spawn_file_actions_destroy(&plan.files);
    *id = plan.id;
    return error;
}

// An adopted compiler keeps its id until it is reaped. Its own group tells it from a child of the
// host's that got the same id later.
void process_forget(pid_t id)
{
    siginfo_t ended;
    if (id <= 0 || waitid(P_PID, id, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || getpgid(id) != id)
        return;
    for (int attempt = 0; attempt < 100 && waitpid(id, NULL, WNOHANG) == 0; attempt++)
        usleep(1000);
}
