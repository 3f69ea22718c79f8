// Updates whose results nobody sees go, without locks, to a window in local memory.
// RUN(WINDOW) -D CASE=legacy
// RUN(WINDOW) -D CASE=ordered --options -cl-std=CL3.0
// RUN(WINDOW) -D CASE=fenced
// RUN(WINDOW) -D CASE=chosen
// RUN(WINDOW) -D CASE=in_helper
// RUN(WINDOW) -D CASE=fields
// RUN(WINDOW) -D CASE=retried
// RUN(WINDOW) -D CASE=retried_maximum
// WINDOW-DAG: store i32 {{.*}}, ptr addrspace(3)
// WINDOW-DAG: call void @weft_window_review
// They must land at once if another argument may be the same memory, if the kernel reads them or
// could see their order, or if they do not commute.
// RUN(DIRECT) -D CASE=legacy --flags small-ids,small-buffers
// RUN(DIRECT) -D CASE=read_back
// RUN(DIRECT) -D CASE=mixed
// RUN(DIRECT) -D CASE=mixed_while_moving
// RUN(DIRECT) -D CASE=observed --options -cl-std=CL3.0
// DIRECT-NOT: weft_window_review
// DIRECT: atomicrmw add
// DIRECT-NOT: weft_window_review
#define CASE_OF(name) static void name(global int *bins, global int *others, int bin)

CASE_OF(legacy)
{
    atomic_inc(bins + bin);
}
CASE_OF(fenced)
{
    atomic_dec(bins + bin);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_add(bins, 3);
}
CASE_OF(chosen)
{
    atomic_inc((bin & 1 ? bins : others) + bin);
}
__attribute__((noinline)) CASE_OF(in_helper)
{
    atomic_or(bins + bin, bin);
}
CASE_OF(fields)
{
    atomic_inc(bins + 2 * bin);
    atomic_max(bins + 2 * bin + 1, bin);
}
CASE_OF(read_back)
{
    atomic_inc(bins + bin);
    *others = *bins;
}
CASE_OF(mixed)
{
    atomic_inc(bins + bin);
    atomic_max(bins + 1, bin);
}

CASE_OF(mixed_while_moving)
{
    for (; bin; bin /= 2) {
        atomic_inc(bins);
        atomic_max(bins + 1, bin);
        bins = bin & 1 ? bins + 1 : others;
    }
}

CASE_OF(retried)
{
    int old;
    do
        old = *(volatile global int *)(bins + bin);
    while (atomic_cmpxchg(bins + bin, old, old + 2) != old);
}

CASE_OF(retried_maximum)
{
    for (int old = *bins, seen; old < bin && (seen = atomic_cmpxchg(bins, old, bin)) != old;)
        old = seen;
}

#if __OPENCL_C_VERSION__ >= 300
CASE_OF(ordered)
{
    atomic_fetch_add((global atomic_int *)bins + bin, 1);
}
CASE_OF(observed)
{
    ordered(bins, others, bin);
    others[1] = atomic_load((global atomic_int *)others);
}
#endif

kernel void k(global int *bins, global int *others, global const uchar *data)
{
    CASE(bins, others, data[get_global_id(0)]);
}
