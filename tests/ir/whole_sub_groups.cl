// Where sub-groups divide the group, their size is a constant.
// RUN(CHECK) --local-size 64 --options -cl-std=CL3.0
// CHECK: store <{{[0-9]+}} x i32> splat (i32 16)
__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uint *out)
{
    out[get_global_id(0)] = get_sub_group_size();
}
