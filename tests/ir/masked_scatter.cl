// Without a masked scatter, the inactive lanes repeat an active one's store, so no lane branches.
// RUN(CHECK) --local-size 64 --width 8
// CHECK: @llvm.ctlz
// CHECK-NOT: @llvm.masked.scatter
// RUN(WIDE) --cpu avx512 --local-size 64 --width 16
// WIDE: @llvm.masked.scatter
kernel void k(global int *out, global const int *places, global const int *in)
{
    int i = get_global_id(0);
    if (in[i] > 0)
        out[places[i]] = in[i];
}
