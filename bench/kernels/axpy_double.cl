#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void axpy_double(__global double *y, __global const double *x, double alpha, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    y[i] += alpha * x[i];
}
