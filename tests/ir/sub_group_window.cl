// The lanes of a sub-group have constant ids, so this gather is one load and a shuffle.
// RUN(CHECK) --local-size 64
// CHECK: load <6 x i32>, ptr addrspace(1)
// CHECK: shufflevector <6 x i32> {{.*}} <i32 0, i32 1, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5>
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out, global const int *in)
{
    uint lane = get_sub_group_local_id(), first = get_sub_group_id() * 8;
    out[first + lane] = in[first + (lane >= 2 ? lane - 2 : lane)];
}
