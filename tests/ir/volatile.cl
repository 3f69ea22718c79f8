// Volatile accesses that nobody polls are vectorised like plain ones.
// RUN(PLAIN) --local-size 64
// PLAIN-NOT: volatile
// PLAIN: store <8 x float> {{.*}} addrspace(3)
// PLAIN-NOT: volatile
// RUN(POLLED) --local-size 64 -D POLL
// POLLED: load atomic volatile i32, ptr addrspace(1) {{.*}} acquire
// POLLED: store volatile float {{.*}} addrspace(1)
kernel void k(volatile global float *out, volatile global int *flag, int n)
{
    volatile local float sums[64];
    int lid = get_local_id(0);
#ifdef POLL
    while (!*flag) {
    }
#endif
    volatile float sum = 0;
    for (int i = 0; i < n; i += 64)
        sum += i;
    sums[lid] = sum + lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 32) {
        sums[lid] += sums[lid + 32];
        sums[lid] += sums[lid + 16];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sums[lid];
}
