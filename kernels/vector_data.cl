// Vector data load and store functions.
#include "convert/conversion.h"

#define DEFINE_UNALIGNED_TYPE(T, n) \
    typedef T##n __attribute__((aligned(sizeof(T)))) unaligned_##T##n;
EACH_TYPE(EACH_SIZE, DEFINE_UNALIGNED_TYPE)

// Clang would touch a fourth element for a vector of three, so those go element by element.
#define LOAD(space, T, n, p) \
    IF_THREE(n, ((T##3)(p[0], p[1], p[2])), (*(const space unaligned_##T##n *)p))
#define STORE(space, T, n, p, data)                            \
    IF_THREE(n, (p[0] = data.x, p[1] = data.y, p[2] = data.z), \
             (*(space unaligned_##T##n *)p = data))

#define DEFINE_LOAD(space, T, n)                            \
    OVERLOAD T##n vload##n(size_t offset, const space T *p) \
    {                                                       \
        p += offset * n;                                    \
        return LOAD(space, T, n, p);                        \
    }
#define DEFINE_STORE(space, T, n)                                 \
    OVERLOAD void vstore##n(T##n data, size_t offset, space T *p) \
    {                                                             \
        p += offset * n;                                          \
        STORE(space, T, n, p, data);                              \
    }
#define DEFINE_ACCESSES(T, n) \
    EACH_READABLE_SPACE(DEFINE_LOAD, T, n) EACH_WRITABLE_SPACE(DEFINE_STORE, T, n)
EACH_TYPE(EACH_VECTOR_SIZE, DEFINE_ACCESSES)

// `stride` is the number of halves from one vector to the next.
#define DEFINE_HALF_LOAD(space, n, name, stride)               \
    OVERLOAD float##n name(size_t offset, const space half *p) \
    {                                                          \
        p += offset * stride;                                  \
        return CAST(float##n, n, LOAD(space, half, n, p));     \
    }
#define DEFINE_HALF_STORE(space, T, n, name, stride, mode)            \
    OVERLOAD void name##mode(T##n wide, size_t offset, space half *p) \
    {                                                                 \
        half##n data = convert_half##n##mode(wide);                   \
        p += offset * stride;                                         \
        STORE(space, half, n, p, data);                               \
    }
#define DEFINE_HALF_STORES(mode, n, name, stride)                        \
    EACH_WRITABLE_SPACE(DEFINE_HALF_STORE, float, n, name, stride, mode) \
    EACH_WRITABLE_SPACE(DEFINE_HALF_STORE, double, n, name, stride, mode)
#define DEFINE_HALF_ACCESSES(T, n)                                              \
    EACH_READABLE_SPACE(DEFINE_HALF_LOAD, n, vload_half##n, IF_SCALAR(n, 1, n)) \
    EACH_READABLE_SPACE(DEFINE_HALF_LOAD, n, vloada_half##n, vec_step(half##n)) \
    EACH_ROUNDING(DEFINE_HALF_STORES, n, vstore_half##n, IF_SCALAR(n, 1, n))    \
    EACH_ROUNDING(DEFINE_HALF_STORES, n, vstorea_half##n, vec_step(half##n))
EACH_SIZE(half, DEFINE_HALF_ACCESSES)
