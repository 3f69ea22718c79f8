// Long kernels are reshaped so that they compile in linear time. With ROLLED, each is a short loop
// that must give the same bits: see tests/vectoriser/long_code.c.
// clang-format off
#define TIMES4(step, k) step(k) step(k + 1) step(k + 2) step(k + 3)
#define TIMES16(step, k) TIMES4(step, k) TIMES4(step, k + 4) TIMES4(step, k + 8) TIMES4(step, k + 12)
#define TIMES80(step, k) TIMES16(step, k) TIMES16(step, k + 16) TIMES16(step, k + 32) \
                         TIMES16(step, k + 48) TIMES16(step, k + 64)
#ifdef ROLLED
#define REPEAT(step) _Pragma("nounroll") for (int j = 0; j < 320; j++) { step(j) }
#else
#define REPEAT(step) TIMES80(step, 0) TIMES80(step, 80) TIMES80(step, 160) TIMES80(step, 240)
#endif
// clang-format on

// Each item has 16 words of `out`.
kernel void k(global uint *out, global const uint *in, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint x = in[i];

#if defined(MATH)
// RUN(MATH) -DMATH
// RUN(INLINE) -DMATH -DROLLED
// MATH-COUNT-320: call <{{[48]}} x double> @_Z3expd.v
// INLINE-NOT: @_Z3expd
#define TERM(j) sum += exp(x * 0x1p-32 - (j) * 0x1p-6);
    double sum = 0;
    REPEAT(TERM)
    x = as_uint2(sum).x;

#elif defined(SCATTERS)
// RUN(SCATTERS) -DSCATTERS
// RUN(NATIVE) -DSCATTERS --cpu avx512
// SCATTERS-COUNT-320: call void @weft.llvm.masked.scatter
// NATIVE-NOT: @weft.llvm.masked
#define SCATTER(j)            \
    x = x * 0x9e3779b1 + (j); \
    if (x >> 31)              \
        out[16 * i + x % 15 + 1] = x;
    REPEAT(SCATTER)

#elif defined(LIVE)
// RUN(LIVE) -DLIVE
// RUN(SHORT) -DLIVE -DROLLED
// LIVE-COUNT-256: alloca <8 x i32>
// SHORT-NOT: alloca <8 x i32>
#define KEEP(j)                    \
    kept[j] = in[(i + (j)) & 255]; \
    made[j] = x = (x ^ x >> 15) * 0x9e3779b1 + in[(i + 2 * (j)) & 127];
#define USE(j) x = (x >> 1) * made[319 - (j)] + kept[319 - (j)];
    uint kept[320], made[320];
    REPEAT(KEEP)
    REPEAT(USE)

#elif defined(TABLE)
// RUN(CUT) -DTABLE
// RUN(WHOLE) -DTABLE -DROLLED
// RUN(QUICK) -DTABLE --flags quick
// RUN(LANES) -DTABLE -DROLLED --flags quick
// QUICK-NOT: <8 x i32>
// LANES: mul <8 x i32>
// CUT: @weft.piece{{.*}} blockaddress
// WHOLE-NOT: blockaddress
#define FILL(j) table[j] = x = rotate(x ^ x >> 15, x) * 0x9e3779b1 + (x >> 7 & x) * i;
    uint table[320];
    REPEAT(FILL)
    x = table[x % 320];
#endif
    out[16 * i] = x;
}
