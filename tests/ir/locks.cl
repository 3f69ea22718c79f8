// What a lock guards stays between its atomics, though the kernel has no fence.
// RUN(SPIN) -D TAKE=while(atomic_xchg(lock,1)); -D GIVE=atomic_xchg(lock,0)
// RUN(SPIN) -D TAKE=if(!atomic_xchg(lock,1)) -D GIVE=atomic_and(lock,0)
// RUN(SPIN) -D TAKE=while(atomic_or(lock,1)); -D GIVE=atomic_dec(lock)
// RUN(SPIN) -D TAKE=if(!atomic_cmpxchg(lock,0,1)) -D GIVE=atomic_dec(lock)
// SPIN: {{atomicrmw|cmpxchg}} {{.*}} acq_rel
// SPIN: atomicrmw {{.*}} acq_rel
// A counter that hands out places is no lock, and nor is what is never given back.
// RUN(COUNTER) -D TAKE=if(atomic_inc(lock)<n) -D GIVE=
// RUN(COUNTER) -D TAKE=if(atomic_xchg(lock,i)) -D GIVE=
// COUNTER-NOT: acq_rel
// COUNTER: atomicrmw {{.*}} monotonic
// COUNTER-NOT: acq_rel
kernel void k(global int *lock, global int *total, int n)
{
    for (int i = 0; i < n; i++) {
        TAKE
        {
            ++*total;
            GIVE;
        }
    }
}
