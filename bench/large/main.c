// Times one large generated kernel from its source to its first result, and checks that result.
#include "harness/bench.h"
#include "large/shapes.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: weft-bench-large --list                 print the shapes\n"
    "       weft-bench-large SHAPE SCALE ITEMS      print the seconds to the first result\n"
    "       weft-bench-large SHAPE SCALE --source   print the kernel";

const char *bench_name;

static char *write_source(const shape *chosen, unsigned steps, generator g)
{
    char *text;
    size_t size;
    g.source = open_memstream(&text, &size);
    if (!g.source)
        host_fail("out of memory");
    fputs("kernel void large(global double *out, global const uint *in, global const double *y, "
          "int n)\n{\nint i = get_global_id(0);\n",
          g.source);
    chosen->generate(&g, steps);
    fputs("out[i] = x;\n}\n", g.source);
    fclose(g.source);
    return text;
}

static double *time_first_result(const char *source, const generator *g)
{
    host cl = host_open(CL_DEVICE_TYPE_ALL, 0);
    // What a driver does once in a process would hide how the rest grows with the kernel.
    host_run_task(&cl, host_build(&cl, "kernel void one(global int *x) { *x = 1; }", NULL), "one");

    const size_t items = g->n, group_size = GROUP_SIZE;
    double *out = data_zeros(items, sizeof *out);
    const cl_mem buffers[] = {
        host_buffer(&cl, CL_MEM_WRITE_ONLY, items * sizeof *out, out),
        host_buffer(&cl, CL_MEM_READ_ONLY, WORD_COUNT * sizeof *g->in, g->in),
        host_buffer(&cl, CL_MEM_READ_ONLY, SPECIES * items * sizeof *g->y, g->y),
    };
    double start = bench_now();
    cl_kernel kernel = host_kernel(host_build(&cl, source, NULL), "large");
    for (cl_uint i = 0; i < COUNT_OF(buffers); i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clSetKernelArg(kernel, COUNT_OF(buffers), sizeof g->n, &g->n));
    CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(cl.queue, buffers[0], CL_TRUE, 0, items * sizeof *out, out, 0, NULL,
                              NULL));
    printf("%.6g\n", bench_now() - start);
    return out;
}

static void run(const shape *chosen, long scale, const char *last)
{
    bool wants_source = strcmp(last, "--source") == 0;
    long items = wants_source ? GROUP_SIZE : strtol(last, NULL, 10);
    if (scale < 1 || items < 1 || items % GROUP_SIZE)
        host_fail("SCALE must be positive, and ITEMS a positive multiple of %d", GROUP_SIZE);
    unsigned steps = chosen->steps * scale;
    const generator inputs = {
        .in = data_words(WORD_COUNT), .y = data_doubles(SPECIES * items, 0.5, 1.5), .n = items};
    char *source = write_source(chosen, steps, inputs);
    if (wants_source) {
        fputs(source, stdout);
        return;
    }
    double *out = time_first_result(source, &inputs);
    for (size_t i = 0; i < inputs.n; i = next_sample(i, inputs.n)) {
        generator item = inputs;
        item.i = i;
        expect_near(i, out[i], chosen->generate(&item, steps), 1e-11);
    }
}

int main(int argc, char **argv)
{
    bool listing = argc == 2 && strcmp(argv[1], "--list") == 0;
    for (const shape *each = shapes; each->name; each++) {
        if (listing) {
            puts(each->name);
        } else if (argc == 4 && strcmp(each->name, argv[1]) == 0) {
            bench_name = each->name;
            run(each, strtol(argv[2], NULL, 10), argv[3]);
            return 0;
        }
    }
    if (!listing)
        host_fail("%s", usage);
    return 0;
}
