// A kernel stays scalar for a reason that it has.
// RUN(CHECK) --report
// CHECK: width 1, scalar: gathers and scatters would cost more than lanes save
kernel void k(global int *out, global const int *in, global const int *order)
{
    out[order[get_global_id(0)]] = in[order[order[get_global_id(0)]]];
}
