// A last block may repeat items only if that changes nothing.
// RUN(APART) --report --kernel apart
// APART: reaches back
// RUN(IN_PLACE) --report --kernel in_place
// IN_PLACE: width 8
// IN_PLACE-NOT: reaches back
kernel void apart(global float *out, global const float *in, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = 2 * in[i];
}

kernel void in_place(global float *values, int n)
{
    int i = get_global_id(0);
    if (i < n)
        values[i] *= 2;
}
