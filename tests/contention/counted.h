// Put before each of the pool's files, so that its atomic operations go through the meter.
#pragma once

#include "meter.h"

#include <stdatomic.h>

#define READ(place) ((__typeof__(place))meter_access((void *)(place), false))
#define WRITTEN(place) ((__typeof__(place))meter_access((void *)(place), true))

// <stdatomic.h> is made of these built-ins. A macro's own name is not expanded again.
#ifdef __clang__
#define __c11_atomic_load(place, ...) __c11_atomic_load(READ(place), __VA_ARGS__)
#define __c11_atomic_store(place, ...) __c11_atomic_store(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_exchange(place, ...) __c11_atomic_exchange(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_fetch_add(place, ...) __c11_atomic_fetch_add(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_fetch_sub(place, ...) __c11_atomic_fetch_sub(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_fetch_and(place, ...) __c11_atomic_fetch_and(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_fetch_or(place, ...) __c11_atomic_fetch_or(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(place, ...) \
    __c11_atomic_compare_exchange_weak(WRITTEN(place), __VA_ARGS__)
#define __c11_atomic_compare_exchange_strong(place, ...) \
    __c11_atomic_compare_exchange_strong(WRITTEN(place), __VA_ARGS__)
#else
#define __atomic_load(place, ...) __atomic_load(READ(place), __VA_ARGS__)
#define __atomic_store(place, ...) __atomic_store(WRITTEN(place), __VA_ARGS__)
#define __atomic_exchange(place, ...) __atomic_exchange(WRITTEN(place), __VA_ARGS__)
#define __atomic_fetch_add(place, ...) __atomic_fetch_add(WRITTEN(place), __VA_ARGS__)
#define __atomic_fetch_sub(place, ...) __atomic_fetch_sub(WRITTEN(place), __VA_ARGS__)
#define __atomic_fetch_and(place, ...) __atomic_fetch_and(WRITTEN(place), __VA_ARGS__)
#define __atomic_fetch_or(place, ...) __atomic_fetch_or(WRITTEN(place), __VA_ARGS__)
#define __atomic_compare_exchange(place, ...) __atomic_compare_exchange(WRITTEN(place), __VA_ARGS__)
#endif
