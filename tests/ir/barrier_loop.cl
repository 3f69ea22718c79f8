// Each step of the tree is a loop over just the items below the stride, in vectors.
// RUN(CHECK) --local-size 256
// CHECK: width 8 along dimension 0
// CHECK: @llvm.umin.i32(i32 {{.*}}, i32 {{255|256}})
// CHECK: load <8 x float>, ptr addrspace(3)
// CHECK: fadd <8 x float>
// CHECK: store <8 x float> {{.*}} ptr addrspace(3)
// RUN(GONE) --local-size 256
// GONE-NOT: __weft_barrier
kernel void k(global float *sums, global const float *in, local float *partial, int start)
{
    int lid = get_local_id(0);
    partial[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = start; stride > 0; stride /= 2) {
        if (lid < stride)
            partial[lid] += partial[lid + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        sums[get_group_id(0)] = partial[0];
}
