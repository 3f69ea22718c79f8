__kernel void increment(__global int *counters)
{
    counters[get_global_id(0)]++;
}
