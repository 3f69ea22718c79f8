__kernel void histogram_global(__global uint *bins, __global const uchar *data, int n)
{
    int i = get_global_id(0);
    if (i < n)
        atomic_inc(&bins[data[i]]);
}
