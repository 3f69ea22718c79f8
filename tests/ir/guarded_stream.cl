// The guard becomes a loop bound: whole vectors need no mask, and only the last one has one.
// RUN(FULL) --local-size 64
// FULL: width 8 along dimension 0
// FULL: load <8 x float>
// FULL: fadd <8 x float>
// FULL: store <8 x float>
// FULL: @llvm.masked.load.v8f32
// RUN(WIDE) --cpu avx512 --local-size 1
// WIDE: store <16 x float>
// RUN(QUICK) --flags small-ids,quick
// QUICK: @llvm.masked.store.v8f32
kernel void k(global float *c, global const float *a, global const float *b, int n)
{
    int i = get_global_id(0);
    if (i < n)
        c[i] = a[i] + b[i];
}
