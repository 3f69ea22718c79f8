// LLVM makes this one load from a chosen address. Lanes load from each buffer under a mask.
// RUN(CHECK) --report
// CHECK: load from '{{yes|no}}' is contiguous
// CHECK: load from '{{yes|no}}' is contiguous
// CHECK-NOT: gathered
kernel void k(global float *out, global const int *picks, global const float *yes,
              global const float *no)
{
    size_t i = get_global_id(0);
    out[i] = *(picks[i] ? yes + i : no + i);
}
