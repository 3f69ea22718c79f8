// Records that lie side by side are loaded whole and shuffled, never gathered.
// RUN(CHECK) --cpu avx512
// CHECK-COUNT-3: load <16 x float>
// CHECK: shufflevector
// RUN(DENSE) --cpu avx512
// DENSE-NOT: gather
kernel void k(global float *lengths, global const float *points)
{
    uint i = get_global_id(0);
    float x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2];
    lengths[i] = sqrt(x * x + y * y + z * z);
}
