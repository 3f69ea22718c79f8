// LLVM merges these tests with bitwise operations, and the coordinates share a vector. The interior
// still has neither masks nor gathers.
// RUN(CHECK) --local-size 64,4 --report
// CHECK: width 8
// CHECK-NOT: {{diverges|gathered|scalar:|remainder}}
// CHECK: store to 'out' is contiguous
kernel void k(global float *out, global const float *in, int2 size)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1)), low = max(at - 1, 0);
    int x = at.x - size.x, y = at.y - size.y, lid = get_local_id(0);
    float sum = in[low.y * size.x + low.x];
    if (x >= 0 && y >= 0)
        sum += in[y * size.x + x];
    if (lid >= 32 && lid < 48)
        sum += in[lid];
    out[at.y * size.x + at.x] = sum;
}
