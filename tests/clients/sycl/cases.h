// The frame of the SYCL programs: named cases, of which the command line may choose some.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#define EXPECT(condition)                                                           \
    do {                                                                            \
        if (!(condition))                                                           \
            throw std::runtime_error(std::to_string(__LINE__) + ": " + #condition); \
    } while (0)

struct test_case {
    const char *name;
    void (*run)(sycl::queue &);
};

inline std::vector<test_case> all_cases;

#define CASE(name)                                                                              \
    static void name(sycl::queue &q);                                                           \
    [[maybe_unused]] static const bool has_##name = (all_cases.push_back({#name, name}), true); \
    static void name(sycl::queue &q)

// Zeros in shared memory, which last until the program ends.
template <typename T> T *zeros(sycl::queue &q, size_t count)
{
    T *values = sycl::malloc_shared<T>(count, q);
    std::fill_n(values, count, T{});
    return values;
}

inline int run_cases(int argc, char **argv)
{
    sycl::queue q{sycl::cpu_selector_v, sycl::property::queue::in_order{}};
    int passed = 0, failed = 0;
    for (const test_case &each : all_cases) {
        if (argc > 1 && std::find(argv + 1, argv + argc, std::string(each.name)) == argv + argc)
            continue;
        try {
            each.run(q);
            passed++;
        } catch (const std::exception &error) {
            std::printf("FAILED %s: %s\n", each.name, error.what());
            failed++;
        }
        std::fflush(stdout);
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed;
}
