// Groups of one item still fill vectors, although the kernel asks for its group's id.
// RUN(CHECK) --local-size 1,1,1
// CHECK: width 8 along dimension 0
// CHECK: store <8 x i32>
kernel void k(global int *out)
{
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    out[i] = i * get_num_groups(0);
}
