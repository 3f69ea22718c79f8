// A loop keeps its lanes unless its end depends on what another item may do.
// RUN(LANES) -D CASE=retries --width 8
// RUN(LANES) -D CASE=takes_tickets --width 8
// LANES: width 8
// RUN(WAITS) -D CASE=expects_unlocked --width 8
// RUN(WAITS) -D CASE=tests_before_swapping --width 8
// RUN(WAITS) -D CASE=sets_a_flag --width 8
// RUN(WAITS) -D CASE=goes_through_memory --width 8
// WAITS: width 1, scalar: a loop on an atomic may wait for another item
#define CASE_OF(name) static void name(volatile global int *shared, global int *own, int old)

CASE_OF(retries)
{
    do
        old = *shared;
    while (atomic_cmpxchg(shared, old, 3 * old + *own) != old);
}

CASE_OF(takes_tickets)
{
    for (int left = old; left > 0; left--)
        own[left] = atomic_xchg(shared, left);
}

CASE_OF(expects_unlocked)
{
    do
        old = *shared & ~1;
    while (atomic_cmpxchg(shared, old, old | 1) != old);
}

CASE_OF(tests_before_swapping)
{
    do
        old = *shared;
    while (old & 1 || atomic_cmpxchg(shared, old, old + 1) != old);
}

CASE_OF(sets_a_flag)
{
    while (old)
        if (atomic_xchg(shared, 1) == 0)
            old = own[old];
}

CASE_OF(goes_through_memory)
{
    while (own[old])
        own[old / 2] = atomic_xchg(shared, 1);
}

kernel void k(global int *shared, global int *own)
{
    CASE(shared, own + get_global_id(0), get_global_id(0));
}
