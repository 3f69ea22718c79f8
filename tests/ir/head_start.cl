// Group 0 gets a head start only where another group could tell.
// RUN(LEADS) --report --kernel sum
// RUN(LEADS) --report --kernel flag
// RUN(LEADS) --report --kernel table
// RUN(LEADS) --report --kernel marks
// RUN(FREE) --report --kernel apart
// RUN(FREE) --report --kernel in_place
// LEADS: head start
// FREE: width
// FREE-NOT: head start
kernel void sum(global int *total, global const int *in)
{
    atomic_add(total, in[get_global_id(0)]);
}

kernel void flag(global int *found, global const int *in)
{
    if (get_global_id(0) == 0 || in[get_global_id(0)])
        *found = in[get_global_id(0)];
}

kernel void table(global int *squares, global int *out)
{
    int i = get_global_id(0);
    if (i < 16)
        squares[i] = i * i;
    out[i] = squares[i % 16];
}

kernel void marks(global int *seen, global const int *in)
{
    int i = get_global_id(0);
    if (i < 16)
        seen[i] = 0;
    seen[in[i]] = 1;
}

kernel void apart(global float *out, global const float *in)
{
    out[get_global_id(0)] = in[get_global_id(0)] + in[get_global_id(0) + 1];
}

kernel void in_place(global float *y, global const float *x)
{
    y[get_global_id(0)] += 2 * x[get_global_id(0)];
}
