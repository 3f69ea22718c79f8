// A loop from just below an id to just above it is uniform, though its test is made in 64 bits.
// RUN(CHECK) --report
// CHECK: width 8
// CHECK-NOT: diverges
kernel void k(global int *out, global const int *in)
{
    long x = get_global_id(0);
    int sum = 0;
    for (int at = x - 2; at <= x + 2; at++)
        sum += in[at + 2];
    out[x] = sum;
}
