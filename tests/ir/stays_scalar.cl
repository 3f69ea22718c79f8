// Lanes that hold a lock would wait for ever on those that spin beside them.
// RUN(CHECK)
// CHECK: width 1, scalar: a loop on an atomic may wait for another item
kernel void k(global int *lock, global int *total)
{
    while (atomic_cmpxchg(lock, 0, 1) != 0)
        ;
    *total += get_global_id(0);
    atomic_xchg(lock, 0);
}
