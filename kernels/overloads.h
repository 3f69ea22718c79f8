// Macros that write a built-in once for many types, vector sizes and address spaces.
//
// `T` is a scalar type's one-word name, and `n` a vector size, empty for a scalar: `T##n` is the
// specification's gentype. The lists compose, and pass further arguments on:
//
//     #define DEFINE_TWICE(T, n) OVERLOAD T##n twice(T##n x) { return x + x; }
//     EACH_FLOAT(EACH_SIZE, DEFINE_TWICE)
//
// In the library, Clang declares a built-in only while the file has not declared that name. After
// the first definition of a name, calls see just the overloads defined so far, so define callees
// first.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, unused))
// For big bodies. The back end inlines every other function.
#define NOINLINE __attribute__((noinline))

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

// clang-format off

// Lists of types: M(T, ...).
#define WITH_TYPE(M, T, ...) M(T __VA_OPT__(,) __VA_ARGS__)
#define EACH_SIGNED(M, ...) \
    WITH_TYPE(M, char, __VA_ARGS__) WITH_TYPE(M, short, __VA_ARGS__) \
    WITH_TYPE(M, int, __VA_ARGS__) WITH_TYPE(M, long, __VA_ARGS__)
#define EACH_UNSIGNED(M, ...) \
    WITH_TYPE(M, uchar, __VA_ARGS__) WITH_TYPE(M, ushort, __VA_ARGS__) \
    WITH_TYPE(M, uint, __VA_ARGS__) WITH_TYPE(M, ulong, __VA_ARGS__)
#define EACH_FLOAT(M, ...) \
    WITH_TYPE(M, half, __VA_ARGS__) WITH_TYPE(M, float, __VA_ARGS__) \
    WITH_TYPE(M, double, __VA_ARGS__)
#define EACH_INTEGER(...) EACH_SIGNED(__VA_ARGS__) EACH_UNSIGNED(__VA_ARGS__)
#define EACH_TYPE(...) EACH_INTEGER(__VA_ARGS__) EACH_FLOAT(__VA_ARGS__)

// Lists of sizes: M(T, n, ...).
#define WITH_SIZE(M, T, n, ...) M(T, n __VA_OPT__(,) __VA_ARGS__)
#define EACH_VECTOR_SIZE(T, M, ...) \
    WITH_SIZE(M, T, 2, __VA_ARGS__) WITH_SIZE(M, T, 3, __VA_ARGS__) \
    WITH_SIZE(M, T, 4, __VA_ARGS__) WITH_SIZE(M, T, 8, __VA_ARGS__) \
    WITH_SIZE(M, T, 16, __VA_ARGS__)
#define EACH_SIZE(T, M, ...) WITH_SIZE(M, T, , __VA_ARGS__) EACH_VECTOR_SIZE(T, M, __VA_ARGS__)

// Lists of address spaces: M(space, ...).
#define EACH_SHARED_SPACE(M, ...) \
    M(__global, __VA_ARGS__) M(__local, __VA_ARGS__) M(__generic, __VA_ARGS__)
#define EACH_WRITABLE_SPACE(M, ...) M(__private, __VA_ARGS__) EACH_SHARED_SPACE(M, __VA_ARGS__)
#define EACH_READABLE_SPACE(M, ...) M(__constant, __VA_ARGS__) EACH_WRITABLE_SPACE(M, __VA_ARGS__)

// M(lane, ...) for each lane, with commas between. `x lane` selects it, from a scalar too.
#define LANES(n, ...) PASTE(LANES_, n)(__VA_ARGS__)
#define LANES_(M, ...) M(, __VA_ARGS__)
#define LANES_2(M, ...) M(.s0, __VA_ARGS__), M(.s1, __VA_ARGS__)
#define LANES_3(M, ...) LANES_2(M, __VA_ARGS__), M(.s2, __VA_ARGS__)
#define LANES_4(M, ...) LANES_3(M, __VA_ARGS__), M(.s3, __VA_ARGS__)
#define LANES_8(M, ...) LANES_4(M, __VA_ARGS__), \
    M(.s4, __VA_ARGS__), M(.s5, __VA_ARGS__), M(.s6, __VA_ARGS__), M(.s7, __VA_ARGS__)
#define LANES_16(M, ...) LANES_8(M, __VA_ARGS__), \
    M(.s8, __VA_ARGS__), M(.s9, __VA_ARGS__), M(.sa, __VA_ARGS__), M(.sb, __VA_ARGS__), \
    M(.sc, __VA_ARGS__), M(.sd, __VA_ARGS__), M(.se, __VA_ARGS__), M(.sf, __VA_ARGS__)

// What is known of each type.
//                    signed unsigned bits least      greatest
#define TRAITS_char   char,  uchar,   8,   CHAR_MIN,  CHAR_MAX
#define TRAITS_uchar  char,  uchar,   8,   0,         UCHAR_MAX
#define TRAITS_short  short, ushort,  16,  SHRT_MIN,  SHRT_MAX
#define TRAITS_ushort short, ushort,  16,  0,         USHRT_MAX
#define TRAITS_int    int,   uint,    32,  INT_MIN,   INT_MAX
#define TRAITS_uint   int,   uint,    32,  0,         UINT_MAX
#define TRAITS_long   long,  ulong,   64,  LONG_MIN,  LONG_MAX
#define TRAITS_ulong  long,  ulong,   64,  0,         ULONG_MAX
#define TRAITS_half   short, ushort,  16,  -HALF_MAX, HALF_MAX
#define TRAITS_float  int,   uint,    32,  -FLT_MAX,  FLT_MAX
#define TRAITS_double long,  ulong,   64,  -DBL_MAX,  DBL_MAX

// clang-format on

#define TRAIT(column, T) TRAIT_FROM(column, TRAITS_##T)
#define TRAIT_FROM(column, row) column(row)
#define COLUMN_1(a, ...) a
#define COLUMN_2(a, b, ...) b
#define COLUMN_3(a, b, c, ...) c
#define COLUMN_4(a, b, c, d, ...) d
#define COLUMN_5(a, b, c, d, e) e

// The integer types with lanes as wide as T's.
#define SIGNED(T, n) PASTE(TRAIT(COLUMN_1, T), n)
#define UNSIGNED(T, n) PASTE(TRAIT(COLUMN_2, T), n)
#define BITS(T) TRAIT(COLUMN_3, T)
#define LEAST(T) ((T)TRAIT(COLUMN_4, T))
#define GREATEST(T) ((T)TRAIT(COLUMN_5, T))

// The first of two alternatives for one size, the second for the others.
#define IF_SCALAR(n, scalar, vector) PASTE(BY_SIZE_, n)(scalar, vector, vector)
#define IF_THREE(n, three, other) PASTE(BY_SIZE_, n)(other, three, other)
#define BY_SIZE_(scalar, three, other) scalar
#define BY_SIZE_2(scalar, three, other) other
#define BY_SIZE_3(scalar, three, other) three
#define BY_SIZE_4(scalar, three, other) other
#define BY_SIZE_8(scalar, three, other) other
#define BY_SIZE_16(scalar, three, other) other

// The same bits as another type, and a C cast of each lane to `type`, whose size is n.
#define AS(type, x) __builtin_astype((x), type)
#define CAST(type, n, x) IF_SCALAR(n, ((type)(x)), __builtin_convertvector((x), type))

// Vector overloads that call the scalar `R name(A)`, `R name(A, B)` or `R name(A, B, C)` for
// each lane.
#define VECTORISE_1(R, name, A) EACH_VECTOR_SIZE(R, DEFINE_LANEWISE_1, name, A)
#define VECTORISE_2(R, name, A, B) EACH_VECTOR_SIZE(R, DEFINE_LANEWISE_2, name, A, B)
#define VECTORISE_3(R, name, A, B, C) EACH_VECTOR_SIZE(R, DEFINE_LANEWISE_3, name, A, B, C)

// `Rn name(An, B)`, from `Rn name(An, Bn)`.
#define VECTORISE_SCALAR_LAST(R, name, A, B) EACH_VECTOR_SIZE(R, DEFINE_SCALAR_LAST, name, A, B)

// Every other size and address space of `R name(A, __private P *)` and
// `R name(A, B, __private P *)`, which return a second result through the pointer.
#define VECTORISE_OUT_1(R, name, A, P)                     \
    EACH_VECTOR_SIZE(R, DEFINE_LANEWISE_OUT_1, name, A, P) \
    EACH_SIZE(R, EACH_OUT_SPACE, DEFINE_SHARED_OUT_1, name, A, P)
#define VECTORISE_OUT_2(R, name, A, B, P)                     \
    EACH_VECTOR_SIZE(R, DEFINE_LANEWISE_OUT_2, name, A, B, P) \
    EACH_SIZE(R, EACH_OUT_SPACE, DEFINE_SHARED_OUT_2, name, A, B, P)

// The rest is how those are written.

#define CALL_LANE_1(lane, name) name(a lane)
#define CALL_LANE_2(lane, name) name(a lane, b lane)
#define CALL_LANE_3(lane, name) name(a lane, b lane, c lane)
#define CALL_LANE_OUT_1(lane, name) (result lane = name(a lane, &one), all lane = one)
#define CALL_LANE_OUT_2(lane, name) (result lane = name(a lane, b lane, &one), all lane = one)
#define EACH_OUT_SPACE(R, n, M, ...) EACH_SHARED_SPACE(M, R, n, __VA_ARGS__)

#define DEFINE_LANEWISE_1(R, n, name, A)            \
    OVERLOAD R##n name(A##n a)                      \
    {                                               \
        return (R##n)(LANES(n, CALL_LANE_1, name)); \
    }

#define DEFINE_LANEWISE_2(R, n, name, A, B)         \
    OVERLOAD R##n name(A##n a, B##n b)              \
    {                                               \
        return (R##n)(LANES(n, CALL_LANE_2, name)); \
    }

#define DEFINE_LANEWISE_3(R, n, name, A, B, C)      \
    OVERLOAD R##n name(A##n a, B##n b, C##n c)      \
    {                                               \
        return (R##n)(LANES(n, CALL_LANE_3, name)); \
    }

#define DEFINE_SCALAR_LAST(R, n, name, A, B) \
    OVERLOAD R##n name(A##n a, B b)          \
    {                                        \
        return name(a, (B##n)b);             \
    }

#define COMPUTE_LANES_OUT(R, n, P, call, name) \
    R##n result = 0;                           \
    P##n all = 0;                              \
    P one;                                     \
    LANES(n, call, name);                      \
    *out = all

#define DEFINE_LANEWISE_OUT_1(R, n, name, A, P)            \
    OVERLOAD R##n name(A##n a, __private P##n *out)        \
    {                                                      \
        COMPUTE_LANES_OUT(R, n, P, CALL_LANE_OUT_1, name); \
        return result;                                     \
    }

#define DEFINE_LANEWISE_OUT_2(R, n, name, A, B, P)          \
    OVERLOAD R##n name(A##n a, B##n b, __private P##n *out) \
    {                                                       \
        COMPUTE_LANES_OUT(R, n, P, CALL_LANE_OUT_2, name);  \
        return result;                                      \
    }

#define DEFINE_SHARED_OUT_1(space, R, n, name, A, P) \
    OVERLOAD R##n name(A##n a, space P##n *out)      \
    {                                                \
        P##n second;                                 \
        R##n result = name(a, &second);              \
        *out = second;                               \
        return result;                               \
    }

#define DEFINE_SHARED_OUT_2(space, R, n, name, A, B, P) \
    OVERLOAD R##n name(A##n a, B##n b, space P##n *out) \
    {                                                   \
        P##n second;                                    \
        R##n result = name(a, b, &second);              \
        *out = second;                                  \
        return result;                                  \
    }
