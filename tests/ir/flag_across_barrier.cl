// The flag is recomputed after the barrier, and bounds the loop over items there too.
// RUN(CHECK) --local-size 64 --report
// CHECK-NOT: diverges
// CHECK: store to 'out' is contiguous
kernel void k(global float *out, global const float *in, int first, int last)
{
    local float tile[66];
    int x = get_local_id(0);
    bool inside = false;
    if (x >= first) {
        tile[x] = in[x];
        if (x <= last) {
            inside = true;
            tile[x] += in[x + 64];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside)
        out[x] = tile[x + 1];
}
