// Heat spreads over a plate. Each MPI rank has a band of rows, and trades its edge rows with its
// neighbours after every step. Rank 0 then computes the whole plate alone and compares.
//
//     mpirun -n 4 --bind-to core stencil
#include "support/host.h"

#include <dirent.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 512,
    HEIGHT = 509,
    STEPS = 50,
    ROW_BYTES = WIDTH * sizeof(float)
};

// A band has a halo row above and below, so the range starts at row 1.
static const char source[] =
    "kernel void spread(global float *next, global const float *now)\n"
    "{\n"
    "    int x = get_global_id(0), width = get_global_size(0);\n"
    "    int at = get_global_id(1) * width + x;\n"
    "    float left = x > 0 ? now[at - 1] : 0, right = x < width - 1 ? now[at + 1] : 0;\n"
    "    next[at] = 0.25f * (left + right + now[at - width] + now[at + width]);\n"
    "}\n";

typedef struct band {
    int first_row, rows;
    int above, below; // ranks, or MPI_PROC_NULL at the cold edge of the plate
} band;

static band band_of(int rank, int ranks)
{
    int first = HEIGHT * rank / ranks;
    return (band){first, HEIGHT * (rank + 1) / ranks - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                  rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
}

// Mapping copies nothing, so MPI reads and writes the buffer itself.
static float *map_band(const host *cl, cl_mem buffer, band own)
{
    cl_int status;
    float *rows = clEnqueueMapBuffer(cl->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     (size_t)(own.rows + 2) * ROW_BYTES, 0, NULL, NULL, &status);
    host_check(status, "clEnqueueMapBuffer");
    return rows;
}

static void exchange_halos(float *rows, band own)
{
    float *top = rows + WIDTH, *bottom = rows + own.rows * WIDTH;
    MPI_Sendrecv(top, WIDTH, MPI_FLOAT, own.above, 0, bottom + WIDTH, WIDTH, MPI_FLOAT, own.below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(bottom, WIDTH, MPI_FLOAT, own.below, 0, top - WIDTH, WIDTH, MPI_FLOAT, own.above,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Writes the band's final rows to their place in `plate`.
static void simulate(const host *cl, cl_kernel kernel, band own, float *plate)
{
    size_t bytes = (size_t)(own.rows + 2) * ROW_BYTES;
    float *start = calloc(bytes, 1);
    for (int i = 0; i < own.rows * WIDTH; i++)
        start[WIDTH + i] = (own.first_row * WIDTH + i) % 1021;
    cl_mem grids[] = {host_buffer(cl, CL_MEM_READ_WRITE, bytes, start),
                      host_buffer(cl, CL_MEM_READ_WRITE, bytes, start)};
    free(start);

    for (int step = 0; step < STEPS; step++) {
        cl_mem now = grids[step % 2], next = grids[(step + 1) % 2];
        float *rows = map_band(cl, now, own);
        exchange_halos(rows, own);
        CHECK(clEnqueueUnmapMemObject(cl->queue, now, rows, 0, NULL, NULL));
        CHECK(clSetKernelArg(kernel, 0, sizeof next, &next));
        CHECK(clSetKernelArg(kernel, 1, sizeof now, &now));
        CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 2, (size_t[]){0, 1},
                                     (size_t[]){WIDTH, own.rows}, NULL, 0, NULL, NULL));
    }
    CHECK(clEnqueueReadBuffer(cl->queue, grids[STEPS % 2], CL_TRUE, ROW_BYTES,
                              (size_t)own.rows * ROW_BYTES, plate + own.first_row * WIDTH, 0, NULL,
                              NULL));
    CHECK(clReleaseMemObject(grids[0]));
    CHECK(clReleaseMemObject(grids[1]));
}

// A thread that strayed from the rank's CPUs would slow down the rank that has them.
static void check_binding(int rank, const cpu_set_t *bound)
{
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        host_fail("/proc/self/task: %m");
    for (const struct dirent *entry; (entry = readdir(threads));) {
        cpu_set_t cpus;
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread == 0 || sched_getaffinity(thread, sizeof cpus, &cpus) != 0)
            continue;
        CPU_OR(&cpus, &cpus, bound);
        if (!CPU_EQUAL(&cpus, bound))
            host_fail("thread %d may run outside the CPUs of rank %d", thread, rank);
        count++;
    }
    closedir(threads);
    printf("Rank %d kept %d threads on its %d CPUs.\n", rank, count, CPU_COUNT(bound));
}

int main(int argc, char **argv)
{
    static float together[HEIGHT * WIDTH], alone[HEIGHT * WIDTH];
    int rank, ranks, threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > HEIGHT)
        host_fail("there are more ranks than rows");
    cpu_set_t bound;
    if (sched_getaffinity(0, sizeof bound, &bound) != 0)
        host_fail("sched_getaffinity: %m");

    host cl = host_open(CL_DEVICE_TYPE_DEFAULT, 0);
    cl_uint units;
    CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    printf("Rank %d has %u compute units.\n", rank, units);
    cl_program program = host_build(&cl, source, NULL);
    cl_kernel kernel = host_kernel(program, "spread");

    simulate(&cl, kernel, band_of(rank, ranks), together);
    for (int other = 0; other < ranks; other++) {
        band theirs = band_of(other, ranks);
        MPI_Bcast(together + theirs.first_row * WIDTH, theirs.rows * WIDTH, MPI_FLOAT, other,
                  MPI_COMM_WORLD);
    }
    if (rank == 0) {
        simulate(&cl, kernel, band_of(0, 1), alone);
        for (int i = 0; i < HEIGHT * WIDTH; i++)
            if (together[i] != alone[i] || alone[i] <= 0)
                host_fail("cell %d is %g, but %g on one rank", i, together[i], alone[i]);
        printf("%d ranks agree with one.\n", ranks);
    }
    check_binding(rank, &bound);

    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    host_close(&cl);
    MPI_Finalize();
    return 0;
}
