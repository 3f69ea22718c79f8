// The host defines SALT anew for each build, so that no cache knows the program.
__kernel void new_barrier(__global float *out, __global const float *in)
{
    __local float highest[64];
    int lid = get_local_id(0);
    highest[lid] = in[get_global_id(0)];
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s)
            highest[lid] = fmax(highest[lid], highest[lid + s]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = highest[0] + SALT;
}
