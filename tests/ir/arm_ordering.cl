// qemu on x86 keeps x86's order of memory, so only the instructions can show that a lock without
// fences holds on Arm. `a` in their names acquires, and `l` releases.
// RUN(CAS) --cpu neoverse-n1 --emit assembly -D TAKE=while(atomic_cmpxchg(lock,0,1)); -D GIVE=atomic_xchg(lock,0)
// RUN(CAS) --cpu neoverse-v2 --emit assembly -D TAKE=if(!atomic_cmpxchg(lock,0,1)) -D GIVE=atomic_xchg(lock,0)
// RUN(CAS) --cpu neoverse-n1 --emit assembly -D TAKE=take(lock); -D GIVE=give(lock)
// CAS-NOT: {{cas[al]?|swp[al]?}} w
// CAS-DAG: casal w
// CAS-DAG: swpal w
// CAS-NOT: {{cas[al]?|swp[al]?}} w
// A core without those instructions has exclusive loads and stores.
// RUN(EXCLUSIVE) --cpu cortex-a72 --emit assembly --flags quick -D TAKE=while(atomic_cmpxchg(lock,0,1)); -D GIVE=atomic_xchg(lock,0)
// RUN(EXCLUSIVE) --cpu cortex-a72 --emit assembly -D TAKE=while(atomic_xchg(lock,1)); -D GIVE=atomic_xchg(lock,0)
// EXCLUSIVE-NOT: {{ldxr|stxr}}
// EXCLUSIVE: ldaxr
// EXCLUSIVE: stlxr
// EXCLUSIVE-NOT: {{ldxr|stxr}}
// An assignment gives a lock back too, with or without `volatile`.
// RUN(STORE) --cpu neoverse-n1 --emit assembly -D TAKE=while(atomic_xchg(lock,1)); -D GIVE=*lock=0
// RUN(STORE) --cpu neoverse-n1 --emit assembly -D TAKE=if(!atomic_xchg(&lock[n],1)) -D GIVE=lock[n]=0
// RUN(STORE) --cpu neoverse-n1 --emit assembly -D TAKE=while(atomic_xchg(lock,1)); -D GIVE=*flag=0
// STORE-DAG: swpal w
// STORE-DAG: stlr w
// RUN(FLAG) --cpu neoverse-n1 --emit assembly -D TAKE=while(*flag!=n); -D GIVE=*flag=n+1
// FLAG-DAG: {{ldapr|ldar}} w
// FLAG-DAG: stlr w
// The last to arrive reads what the others wrote.
// RUN(TICKET) --cpu neoverse-n1 --emit assembly -D TAKE=total[get_global_id(0)+1]=n;if(atomic_inc(lock)==n) -D GIVE=
// TICKET-NOT: ldadd w
// TICKET: ldaddal w
// TICKET-NOT: ldadd w
// A counter that only hands out places stays relaxed.
// RUN(PLACES) --cpu neoverse-n1 --emit assembly -D TAKE=total[atomic_inc(lock)]=n;if(0) -D GIVE=
// PLACES-NOT: ldaddal
// PLACES: ldadd w
// PLACES-NOT: ldaddal
__attribute__((noinline)) void take(volatile global int *lock)
{
    while (atomic_cmpxchg(lock, 0, 1)) {
    }
}

__attribute__((noinline)) void give(volatile global int *lock)
{
    atomic_xchg(lock, 0);
}

kernel void k(global int *lock, global int *total, int n)
{
    volatile global int *flag = lock;
    TAKE
    {
        ++*total;
        GIVE;
    }
}
