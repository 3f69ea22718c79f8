__kernel void add_local1(__global int *sum, __global const int *a, __global const int *b)
{
    int i = get_global_id(0);
    sum[i] = a[i] + b[i];
}
