// Sorts each group's keys.
__kernel void bitonic_sort(__global uint *out, __global const uint *in, __local uint *keys)
{
    int lid = get_local_id(0);
    int size = get_local_size(0);
    keys[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 2; k <= size; k <<= 1) {
        for (int j = k >> 1; j > 0; j >>= 1) {
            int partner = lid ^ j;
            if (partner > lid) {
                uint mine = keys[lid], theirs = keys[partner];
                bool ascending = (lid & k) == 0;
                if ((mine > theirs) == ascending) {
                    keys[lid] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[lid];
}
