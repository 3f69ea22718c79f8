// Kernels for compiled.c. Each item has 128 words of `results`.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL(name, ...) \
    kernel void name(global uint *results, global const uint *in, ##__VA_ARGS__)
#define BEGIN                   \
    uint id = get_global_id(0); \
    global uint *out = results + 128 * id
#define PUT(value) *out++ = (value)
#define PUT_FLOAT(value) PUT(as_uint(value))

// clang-format off
#define UNARY(F) \
    F(acos) F(acospi) F(asin) F(asinh) F(asinpi) F(atan) F(atanh) F(atanpi) F(cbrt) F(ceil) F(cos) \
    F(cosh) F(cospi) F(erf) F(erfc) F(exp) F(exp2) F(exp10) F(expm1) F(fabs) F(floor) F(lgamma) \
    F(log) F(log2) F(log10) F(log1p) F(logb) F(rint) F(round) F(rsqrt) F(sin) F(sinh) F(sinpi) \
    F(sqrt) F(tan) F(tanh) F(tanpi) F(tgamma) F(trunc) F(degrees) F(radians) F(sign) F(half_cos) \
    F(half_exp) F(half_log) F(half_recip) F(native_sin) F(native_exp2) F(native_sqrt)
#define BINARY(F) \
    F(atan2) F(atan2pi) F(copysign) F(fdim) F(fmax) F(fmin) F(fmod) F(hypot) F(maxmag) F(minmag) \
    F(nextafter) F(pow) F(powr) F(remainder) F(step) F(max) F(min) F(native_divide)
#define INTEGER_BINARY(F) \
    F(abs_diff) F(add_sat) F(sub_sat) F(hadd) F(rhadd) F(max) F(min) F(mul_hi) F(rotate)
// clang-format on

KERNEL(math)
{
    BEGIN;
    float x = (in[id] >> 9) * 0x1p-23f, y = (in[id + 1] >> 8) * 0x1p-22f, other;
    int whole;
#define CALL_1(name) PUT_FLOAT(name(x));
#define CALL_2(name) PUT_FLOAT(name(x, y));
    UNARY(CALL_1)
    BINARY(CALL_2)
    PUT_FLOAT(ldexp(x, (int)id));
    PUT_FLOAT(pown(x, (int)id));
    PUT_FLOAT(fma(x, y, x));
    PUT_FLOAT(sincos(x, &other));
    PUT_FLOAT(other);
    PUT_FLOAT(remquo(y, x, &whole));
    PUT(whole);
    PUT(ilogb(x));
}

KERNEL(integers)
{
    BEGIN;
    uint a = in[id], b = in[id + 7];
    int c = a, d = b;
#define CALL_BOTH(name) PUT(name(a, b)), PUT(name(c, d));
    INTEGER_BINARY(CALL_BOTH)
    PUT(a / (b | 1)), PUT(c / (d | 1)), PUT(a % (b | 1)), PUT(c % (d | 1));
    PUT(a >> b), PUT(c >> d), PUT(a << b), PUT(~a ^ (b & id));
    PUT(a < b), PUT(c < d), PUT(a >= b), PUT(c >= d);
    PUT(abs(c)), PUT(clz(a)), PUT(popcount(a)), PUT(mad_sat(c, d, c)), PUT(mad_hi(a, b, a));
    PUT(upsample((short)a, (ushort)b)), PUT(clamp(c, -5, 1 << 30)), PUT(bitselect(a, b, id));
    PUT((char)a), PUT((ushort)a), PUT((long)c * d >> 40), PUT(convert_uchar_sat(c >> 22));
    PUT_FLOAT(convert_float_rtz(a)), PUT_FLOAT((float)c), PUT_FLOAT((float)((double)c / b));
}

KERNEL(vectors)
{
    BEGIN;
    uint4 a = vload4(id, in);
    float4 x = convert_float4(a >> 20), whole;
    vstore4(a.wzyx + a.xxzz, 0, out);
    vstore4(as_uint4(fract(x / 3, &whole)), 1, out);
    vstore4(as_uint4(cross(x, whole.yzxw)), 2, out);
    vstore4(as_uint4(isgreater(x, x.yzwx)), 3, out);
    vstore4(shuffle(a, a), 4, out);
    vstore_half4_rtn(x, 10, (global half *)out);
    out += 22;
    PUT_FLOAT(dot(x, x)), PUT_FLOAT(length(x.xy));
    PUT_FLOAT(vload_half(id, (global const half *)in));
}

typedef struct triple {
    uint first, second, third;
} triple;

constant uint table[] = {3, 1, 4, 1, 5, 9, 2, 6};

static triple rotated(triple given)
{
    return (triple){given.second, given.third, given.first};
}

KERNEL(flow_and_memory, triple given, local uint *shared)
{
    BEGIN;
    local uint total;
    uint own = get_local_id(0), history[8];
    for (uint i = 0; i < 8; i++)
        history[i] = table[(in[id] >> i) % 8];
    for (uint i = 0; i < id; i++)
        given = rotated(given);
    switch (in[id] >> 30) {
    case 0:
    case 2:
        PUT(history[in[id + 1] % 8]);
        break;
    default:
        PUT(given.first);
    }
    shared[own] = in[id];
    if (own == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, in[id]);
    atomic_max(results + 127, in[id]);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(total), PUT(shared[get_local_size(0) - 1 - own]);
    PUT(get_group_id(0) + 10 * get_num_groups(0) + 100 * get_global_size(0) + get_work_dim());
}

KERNEL(copies)
{
    BEGIN;
    local uint staged[16];
    event_t done = async_work_group_copy(staged, in + get_group_id(0), 16, 0);
    wait_group_events(1, &done);
    PUT(staged[id % 16]);
}

KERNEL(images, read_only image2d_t image)
{
    BEGIN;
    const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
    vstore4(as_uint4(read_imagei(image, sampler, (float2)(id * 0.3f, id * -0.2f))), 0, out);
    vstore4(as_uint4(read_imagei(image, (int2)(id % 9, id % 7))), 1, out);
    out += 8;
    PUT(get_image_width(image)), PUT(get_image_height(image));
}

// Clang's optimiser rewrites the indices of these four. See the reader's indices.c.

KERNEL(strided_loop)
{
    for (int i = get_global_id(0); i < 1000 + in[0] % 7; i += get_global_size(0))
        results[i] = in[i] + 1;
}

KERNEL(neighbours)
{
    int id = get_global_id(0);
    results[id] = in[id + 128] - in[id] + in[id + 1];
}

KERNEL(columns)
{
    int column = get_global_id(0), size = 20 + in[0] % 7;
    for (int row = 0; row < size; row++) {
        results[row * 32 + column] = in[row * size + column];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

KERNEL(wrapping_indices)
{
    BEGIN;
    long wide = get_global_id(0) + ((long)in[id] << 32) - 16;
    PUT((in + 16)[(int)wide]);
    PUT((in + 64)[(int)(wide * 4)]);
    PUT((long)(int)(wide + INT_MAX) >> 20);
    PUT((ulong)(uint)(wide + 3) >> 20);
    for (int i = wide; i < 40; i += get_local_size(0))
        PUT((in + 16)[i]);
    for (uint i = wide; i != 20; i++)
        PUT(in[i + 16]);
}
