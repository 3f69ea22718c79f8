__kernel void histogram_local(__global uint *bins, __global const uchar *data, int n)
{
    __local uint counts[256];
    int lid = get_local_id(0);
    for (int bin = lid; bin < 256; bin += get_local_size(0))
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = lid; bin < 256; bin += get_local_size(0))
        atomic_add(&bins[bin], counts[bin]);
}
