// An item's own loops run in lanes where the items cannot, and near misses stay scalar.
// tests/vectoriser/item_loops.c runs the same kernels.
// clang-format off

float work(float x)
{
    return exp(-x * x) / sqrt(1 + x * x);
}

typedef struct {
    float place, pull, mass;
} body;

// `out` and `in` have 1024 elements, `n` is at most 200, and `gap` at most 100.
kernel void k(global float *out, global const float *in, int n, int gap)
{
    local body bodies[64];
    local float first[32], second[64];
    if (get_local_id(0) != 0)
        return;
    float sum = 0;

#if defined(SUM)
// RUN(SUM) -DSUM --local-size 1 --report
// RUN(SUM) -DSUM --local-size 64 --report
// SUM: for (int i = 0; i < n; i++)
// SUM: loop runs in lanes, {{.*}} at a time; what must stay in order follows{{$}}
// RUN(ORDER) -DSUM --local-size 1
// ORDER-NOT: llvm.vector.reduce.fadd
// ORDER: llvm.sqrt.v8f32
// ORDER: fadd float
// RUN(OFF) -DSUM --local-size 1 --width 1
// OFF-NOT: llvm.sqrt.v8f32
    for (int i = 0; i < n; i++)
        sum += work(in[i]);

#elif defined(NEST)
// RUN(NEST) -DNEST --local-size 1 --report
// NEST: for (int i = 0; i < n; i++)
// NEST: loop runs in lanes, {{.*}} at a time{{$}}
    for (int i = 0; i < n; i++) {
        float own = 0;
        for (int j = 0; j < gap; j++)
            own += work(in[i] - in[j]);
        out[i] += own;
    }

#elif defined(COMPACTION)
// RUN(COMPACTION) -DCOMPACTION --local-size 1 --report
// COMPACTION: loop runs in lanes, {{.*}} follows, where there is any
    for (int i = 0, kept = 0; i < n; i++)
        if (work(in[i]) > 0.6f)
            out[kept++] = i;

#elif defined(RANDOM)
// RUN(RANDOM) -DRANDOM --local-size 1 --report
// RANDOM: loop runs in lanes, {{.*}}; recurrences that feed it are stepped first
    uint state = gap;
    for (int i = 0; i < n; i++) {
        state = state * 1664525u + 1013904223u;
        out[i] = work((state >> 8) * 0x1p-24f);
    }
    sum = state;

#elif defined(RECORDS)
// Each field is an array of its own, and the conditional update needs no mask.
// RUN(RECORDS) -DRECORDS --local-size 1
// RECORDS-NOT: llvm.masked
// RECORDS: llvm.sqrt.v8f32
// RECORDS-NOT: llvm.masked
    for (int i = 0; i < 64; i++)
        bodies[i] = (body){in[i], 0, in[i + 64]};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 64; j++)
            if (bodies[j].place < in[i])
                bodies[j].pull += work(bodies[j].place - in[i]) * bodies[j].mass;
    for (int i = 0; i < 64; i++)
        out[i] = bodies[i].pull;

#elif defined(NEIGHBOURS)
// Where the condition fails, first[i] would be an element of `second`.
// RUN(NEIGHBOURS) -DNEIGHBOURS --local-size 1 --report
// NEIGHBOURS: for (int i = 0; i < 64; i++) {
// NEIGHBOURS: loop runs in lanes
    for (int i = 0; i < 64; i++) {
        second[63 - i] = work(in[i]);
        if (i < (gap & 31))
            first[i] = work(in[i + 1]);
    }
    for (int i = 0; i < 64; i++)
        out[i] = second[i] + (i < (gap & 31) ? first[i] : 0);

#elif defined(DISTANCE)
// RUN(DISTANCE) -DDISTANCE --local-size 1 --report
// DISTANCE: loop runs in lanes, {{.*}}, if its accesses do not overlap
    for (int i = 0; i < n; i++)
        out[i + gap] = work(out[i]);

#elif defined(ALIASING)
// RUN(ALIASING) -DALIASING --local-size 1 --report --flags small-buffers
// ALIASING: loop runs in lanes, {{.*}}, if its accesses do not overlap
    for (int i = 0; i < n; i++)
        out[i + 3] = work(in[i]);

#elif defined(COLUMNS)
// Columns are independent unless the rows overlap.
// RUN(COLUMNS) -DCOLUMNS --local-size 1 --report
// COLUMNS: for (int x = 0; x < n; x++)
// COLUMNS: loop runs in lanes, {{.*}}, if its accesses do not overlap{{$}}
    for (int x = 0; x < n; x++)
        for (int y = 1; y < 3 + n % 5; y++)
            out[y * gap + x] = work(out[(y - 1) * gap + x]);

#elif defined(STRIDE)
// RUN(STRIDE) -DSTRIDE --local-size 1 --report
// STRIDE: loop runs in lanes
    for (int i = 2; i < n; i += get_global_size(0) + gap % 3)
        sum += work(in[i]);

#elif defined(CHUNK)
// RUN(CHUNK) -DCHUNK --local-size 1 --report
// CHUNK: loop runs in lanes
    for (int i = 0; i < 128; i++) {
        out[i] = sum;
        if (gap + i >= n)
            return;
        sum += work(in[gap + i]);
    }

#elif defined(WIDE)
// RUN(WIDE) -DWIDE --local-size 1 --report
// WIDE: loop runs in lanes, {{.*}} at a time{{$}}
    for (int i = gap; i < get_global_size(0) * n; i++)
        out[i] = work(in[i]);

#elif defined(CARRIED)
// RUN(CARRIED) -DCARRIED --local-size 1 --report
// CARRIED: loop stays scalar: an iteration may use memory that another writes
    for (int i = 0; i < n; i++)
        out[i + 5] = work(out[i]);

#elif defined(SEARCH)
// RUN(SEARCH) -DSEARCH --local-size 1 --report
// SEARCH: loop stays scalar: it may end early, at an iteration that is not known
    for (int i = 0; i < n; i++) {
        if (work(in[i]) < 0.27f)
            break;
        out[i] = i;
    }

#elif defined(ATOMICS)
// RUN(ATOMICS) -DATOMICS --local-size 1 --report
// ATOMICS: loop runs in lanes, {{.*}}; what must stay in order follows
    for (int i = 0; i < n; i++)
        sum = sum / 2 + (atomic_xchg((global int *)out + (int)(work(in[i]) * 8), i) & 255);

#elif defined(PRINTF)
// RUN(PRINTF) -DPRINTF --local-size 1 --report
// PRINTF: loop runs in lanes, {{.*}}; what must stay in order follows
    for (int i = 0; i < n; i++)
        if (work(work(i * 0.01f)) > 0.9f)
            printf("%d\n", i);

#elif defined(TRAP)
// No access may pass the trap that guards it.
// RUN(TRAP) -DTRAP --local-size 1 --report
// TRAP: loop stays scalar
    for (int i = 0; i < n; i++) {
        if (in[i] > 2)
            __builtin_trap();
        out[i] = work(in[i]);
    }
#endif
    second[0] = sum; // so that groups cannot be merged to fill the lanes
    out[1023] = second[0];
}
