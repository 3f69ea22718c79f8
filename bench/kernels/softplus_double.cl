#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void softplus_double(__global double *out, __global const double *in, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = log(1.0 + exp(in[i]));
}
