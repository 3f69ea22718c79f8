// A test of a remainder becomes the step of the loop over items, however it is spelt.
// RUN(CHECK) --report --local-size 256 -DPICKED=me%(2*gap)==0
// RUN(CHECK) --report --local-size 256 -DPICKED=(me&(2*gap-1))==0
// CHECK: test of a remainder becomes the step of the loop over items
kernel void k(global float *totals, global const float *values)
{
    local float part[256];
    int me = get_local_id(0);
    part[me] = values[get_global_id(0)];
    for (int gap = 1; gap < 256; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (PICKED)
            part[me] += part[me + gap];
    }
    if (me == 0)
        totals[get_group_id(0)] = part[0];
}
