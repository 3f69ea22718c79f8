// The host defines SALT anew for each build, so that no cache knows the program.
__kernel void new_tiny(__global float *out, __global const float *in)
{
    int i = get_global_id(0);
    out[i] = in[i] + SALT;
}
