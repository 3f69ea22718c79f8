// A store that bypassed the caches could be seen after the flag that announces it.
// RUN(FLAG) -DFLAG --local-size 64 --options -cl-std=CL3.0 --flags small-ids,disjoint,streaming
// FLAG-NOT: nontemporal
// FLAG: store atomic i32 1
// FLAG-NOT: nontemporal
// RUN(NONE) --local-size 64 --options -cl-std=CL3.0 --flags small-ids,disjoint,streaming
// NONE: nontemporal
kernel void k(global float *written, global atomic_int *ready)
{
    written[get_global_id(0)] = get_global_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
#ifdef FLAG
    if (get_local_id(0) == 0)
        atomic_store_explicit(ready + get_group_id(0), 1, memory_order_release);
#endif
}
