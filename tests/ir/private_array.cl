// The lanes' arrays are interleaved, so an index that they share is a contiguous access.
// RUN(CHECK) --cpu avx512
// CHECK: store <16 x i32> {{.*}}, ptr %
// CHECK: load <16 x i32>, ptr %
// RUN(DENSE) --cpu avx512
// DENSE-NOT: {{gather|scatter|alloca}}
kernel void k(global uint *out, int n)
{
    uint table[64];
    for (int i = 0; i < n; i++)
        table[i] = get_global_id(0) ^ i;
    out[get_global_id(0)] = table[n / 2];
}
