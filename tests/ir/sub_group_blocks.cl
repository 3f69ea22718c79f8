// Sub-groups are planned like any other items, so several run together.
// RUN(CHECK) --report --local-size 64 --options -cl-std=CL3.0
// CHECK: width 8, the size of a sub-group, in blocks of {{[248]}}
// CHECK: load from 'in' is contiguous
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global float *out,
                                                            global const float *in, int n)
{
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum = sum * 0.5f + in[j * get_global_size(0) + get_global_id(0)];
    out[get_global_id(0)] = sub_group_reduce_add(sum);
}
