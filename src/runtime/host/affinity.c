#include "runtime/host/affinity.h"

#include "base/numbers.h"
#include "runtime/host/library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_cpus_of_thread(pid_t thread, cpu_mask *cpus)
{
    cpu_mask own;
    if (sched_getaffinity(thread, sizeof own, own.sets) == 0)
        cpu_mask_unite(cpus, &own);
}

void affinity_read(cpu_mask *cpus)
{
    *cpus = (cpu_mask){0};
    add_cpus_of_thread(0, cpus);
    add_cpus_of_thread(getpid(), cpus);
    if (cpu_mask_count(cpus) > 0)
        return;
    cpu_mask_add(cpus, 0);
    for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
        cpu_mask_add(cpus, cpu);
}

static bool openmp_is_told_to_bind(void)
{
    static const char *const names[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                        "KMP_AFFINITY"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            return true;
    return false;
}

// A mask that lies within no place is the host's own choice, and stands.
static void add_places(void *runtime, const cpu_mask *bound, cpu_mask *cpus)
{
    int (*count_places)(void) = library_symbol(runtime, "omp_get_num_places");
    int (*count_cpus)(int) = library_symbol(runtime, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = library_symbol(runtime, "omp_get_place_proc_ids");
    cpu_mask all = *cpus;
    bool is_on_a_place = false;
    for (int i = count_places && count_cpus && list_cpus ? count_places() : 0; i-- > 0;) {
        int ids[CPU_SETSIZE], count = count_cpus(i);
        if (count > CPU_SETSIZE)
            continue;
        list_cpus(i, ids);
        cpu_mask place = {0};
        while (count-- > 0)
            cpu_mask_add(&place, ids[count]);
        cpu_mask_unite(&all, &place);
        cpu_mask_intersect(&place, bound);
        is_on_a_place |= cpu_mask_equal(&place, bound);
    }
    if (is_on_a_place)
        *cpus = all;
}

// Python's packages each bring a runtime of their own, under a name of their own, and privately.
// Returns whether there is any.
static bool add_places_of_libraries(cpu_mask *cpus)
{
    cpu_mask bound = {0};
    add_cpus_of_thread(0, &bound);
    bool found = false;
    byte_buffer paths = {0};
    library_list(&paths);
    for (size_t at = 0; !paths.failed && at < paths.size; at += strlen(paths.data + at) + 1) {
        const char *path = paths.data + at;
        void *runtime = strstr(basename(path), "omp")
                            ? library_open(path, RTLD_LAZY | RTLD_NOLOAD, NULL)
                            : NULL;
        if (!runtime)
            continue;
        found |= library_symbol(runtime, "omp_get_num_places") != NULL;
        add_places(runtime, &bound, cpus);
        library_close(runtime);
    }
    bytes_free(&paths);
    return found;
}

static void add_cpus_of_all_threads(cpu_mask *cpus)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *each; (each = readdir(threads));)
        add_cpus_of_thread((pid_t)strtol(each->d_name, NULL, 10), cpus);
    closedir(threads);
}

void affinity_add_openmp_places(cpu_mask *cpus)
{
    // A runtime that is linked statically shows only in the threads that it has bound.
    if (openmp_is_told_to_bind() && !add_places_of_libraries(cpus))
        add_cpus_of_all_threads(cpus);
}
