// A kernel with one of each thing that `weft compile --report` remarks on. slow.txt is its report.
kernel void slow(global float *out, global const float *in, global const int *order,
                 global int *counts, int count, int pitch)
{
    int i = get_global_id(0);
    if (i >= count)
        return;
    float sum = in[i];
    sum += in[count];
    sum += in[2 * i];
    sum += in[100 * i];
    sum += in[i * pitch];
    sum += in[i % pitch];
    sum += in[i ^ 64] + in[i * i];
    int place = order[i];
    if (sum < 0)
        atomic_inc(counts + place);
    while (sum > 1)
        sum *= 0.5f;
    out[place] = sum;
}

kernel void sparse(global float *out, global const int *next, local float *tile)
{
    int i = get_local_id(0);
    tile[i] = out[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[next[next[next[i]]]] = tile[next[i]];
}
