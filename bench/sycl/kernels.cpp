// SYCL kernels and oneDPL's algorithms, as cases that bench/run drives: see driver/processes.py.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>

#include <sycl/sycl.hpp>

#include <chrono>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <random>

namespace
{

struct trial {
    std::function<void()> launch;
    std::function<bool()> is_right;
};

constexpr size_t COUNT = 1 << 20, GROUP = 256;

// Whole numbers below `limit`, so that sums of floats are exact in any order.
template <typename T> T *random_numbers(sycl::queue &q, size_t count, unsigned limit = 8)
{
    static std::mt19937 random;
    T *values = sycl::malloc_shared<T>(count, q);
    std::generate_n(values, count, [&] { return T(random() % limit); });
    return values;
}

template <typename F> bool holds_for_all(size_t count, F condition)
{
    for (size_t i = 0; i < count; i++)
        if (!condition(i))
            return false;
    return true;
}

trial triad(sycl::queue &q, size_t count)
{
    float *a = random_numbers<float>(q, count), *b = random_numbers<float>(q, count);
    float *c = random_numbers<float>(q, count);
    return {
        [=]() mutable { q.parallel_for(count, [=](sycl::id<1> i) { c[i] = a[i] + 3 * b[i]; }); },
        [=] { return holds_for_all(count, [=](size_t i) { return c[i] == a[i] + 3 * b[i]; }); }};
}

trial stencil(sycl::queue &q)
{
    constexpr size_t SIDE = 1024;
    float *in = random_numbers<float>(q, SIDE * SIDE), *out = random_numbers<float>(q, SIDE * SIDE);
    sycl::buffer<float, 2> from(in, {SIDE, SIDE}), to(out, {SIDE, SIDE});
    return {[=]() mutable {
                q.submit([&](sycl::handler &h) {
                    sycl::accessor a(from, h, sycl::read_only);
                    sycl::accessor b(to, h, sycl::write_only);
                    h.parallel_for(sycl::range(SIDE - 2, SIDE - 2), [=](sycl::id<2> at) {
                        size_t y = at[0] + 1, x = at[1] + 1;
                        b[y][x] = a[y - 1][x] + a[y + 1][x] + a[y][x - 1] + a[y][x + 1];
                    });
                });
            },
            [=]() mutable {
                sycl::host_accessor b(to);
                return holds_for_all(SIDE - 2, [&](size_t d) {
                    const float *centre = in + (d + 1) * SIDE + d + 1;
                    return b[d + 1][d + 1] ==
                           centre[-1] + centre[1] + *(centre - SIDE) + centre[SIDE];
                });
            }};
}

trial product(sycl::queue &q, bool tiled)
{
    constexpr int N = 384, TILE = 16;
    float *a = random_numbers<float>(q, N * N), *b = random_numbers<float>(q, N * N);
    float *c = random_numbers<float>(q, N * N);
    auto plain = [=]() mutable {
        q.parallel_for(sycl::range(N, N), [=](sycl::id<2> at) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[at[0] * N + k] * b[k * N + at[1]];
            c[at[0] * N + at[1]] = sum;
        });
    };
    auto in_tiles = [=]() mutable {
        q.submit([&](sycl::handler &h) {
            sycl::local_accessor<float, 2> left({TILE, TILE}, h), right({TILE, TILE}, h);
            h.parallel_for(sycl::nd_range<2>({N, N}, {TILE, TILE}), [=](sycl::nd_item<2> it) {
                int row = it.get_global_id(0), column = it.get_global_id(1);
                int y = it.get_local_id(0), x = it.get_local_id(1);
                float sum = 0;
                for (int start = 0; start < N; start += TILE) {
                    left[y][x] = a[row * N + start + x];
                    right[y][x] = b[(start + y) * N + column];
                    sycl::group_barrier(it.get_group());
                    for (int k = 0; k < TILE; k++)
                        sum += left[y][k] * right[k][x];
                    sycl::group_barrier(it.get_group());
                }
                c[row * N + column] = sum;
            });
        });
    };
    return {tiled ? std::function<void()>(in_tiles) : plain, [=] {
                return holds_for_all(N * N, [=](size_t i) {
                    float sum = 0;
                    for (size_t k = 0; k < N; k++)
                        sum += a[i / N * N + k] * b[k * N + i % N];
                    return c[i] == sum;
                });
            }};
}

trial gravity(sycl::queue &q)
{
    constexpr int N = 2048;
    float *x = random_numbers<float>(q, N, 1000), *y = random_numbers<float>(q, N, 1000);
    float *out = random_numbers<float>(q, N);
    auto pull = [=](size_t i) {
        float sum = 0;
        for (int j = 0; j < N; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i];
            sum += sycl::rsqrt(dx * dx + dy * dy + 1);
        }
        return sum;
    };
    return {[=]() mutable { q.parallel_for(N, [=](sycl::id<1> i) { out[i] = pull(i); }); },
            [=] {
                return holds_for_all(
                    N, [=](size_t i) { return std::abs(out[i] / pull(i) - 1) < 1e-3; });
            }};
}

trial functions(sycl::queue &q)
{
    float *in = random_numbers<float>(q, COUNT), *out = random_numbers<float>(q, COUNT);
    auto f = [](float x) { return sycl::exp(-x) * sycl::sin(x) + sycl::log(x + 1); };
    return {[=]() mutable { q.parallel_for(COUNT, [=](sycl::id<1> i) { out[i] = f(in[i]); }); },
            [=] {
                return holds_for_all(COUNT,
                                     [=](size_t i) { return std::abs(out[i] - f(in[i])) < 1e-3; });
            }};
}

trial reduction(sycl::queue &q)
{
    float *in = random_numbers<float>(q, COUNT), *sum = random_numbers<float>(q, 1);
    return {[=]() mutable {
                sycl::property::reduction::initialize_to_identity from_zero;
                q.parallel_for(sycl::range(COUNT), sycl::reduction(sum, sycl::plus<>(), from_zero),
                               [=](sycl::id<1> i, auto &total) { total += in[i]; });
            },
            [=] { return *sum == std::accumulate(in, in + COUNT, 0.0); }};
}

// `combine` gives each item the sum of its run of `width` values or, for a scan, of their start.
template <typename F> trial collective(sycl::queue &q, size_t width, bool scans, F combine)
{
    float *in = random_numbers<float>(q, COUNT), *out = random_numbers<float>(q, COUNT);
    return {[=]() mutable {
                q.parallel_for(sycl::nd_range<1>(COUNT, GROUP),
                               [=](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
                                   out[it.get_global_id(0)] = combine(it, in[it.get_global_id(0)]);
                               });
            },
            [=] {
                return holds_for_all(COUNT / 101, [=](size_t n) {
                    float *own = in + 101 * n, *first = in + 101 * n / width * width;
                    return out[101 * n] ==
                           std::accumulate(first, scans ? own + 1 : first + width, 0.0f);
                });
            }};
}

trial histogram(sycl::queue &q)
{
    int *in = random_numbers<int>(q, COUNT, 256), *bins = random_numbers<int>(q, 256);
    return {
        [=]() mutable {
            q.fill(bins, 0, 256);
            q.parallel_for(COUNT, [=](sycl::id<1> i) {
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> bin(
                    bins[in[i]]);
                bin += 1;
            });
        },
        [=] {
            return holds_for_all(
                256, [=](size_t i) { return bins[i] == std::count(in, in + COUNT, i); });
        }};
}

// `on_device` and `on_host` each fill an array from another, and return the end of their results.
template <typename D, typename H> trial algorithm(sycl::queue &q, D on_device, H on_host)
{
    int *in = random_numbers<int>(q, COUNT, 2000), *out = random_numbers<int>(q, COUNT);
    auto end = std::make_shared<int *>();
    return {[=] { *end = on_device(dpl::execution::make_device_policy(q), in, in + COUNT, out); },
            [=] {
                std::vector<int> expected(COUNT);
                return std::equal(out, *end, expected.data(),
                                  on_host(in, in + COUNT, expected.data()));
            }};
}

// clang-format off
const std::map<std::string, trial (*)(sycl::queue &)> cases = {
    {"triad", [](sycl::queue &q) { return triad(q, COUNT); }},
    {"triad_odd", [](sycl::queue &q) { return triad(q, COUNT + 3); }},
    {"stencil", stencil},
    {"matmul", [](sycl::queue &q) { return product(q, false); }},
    {"matmul_tiled", [](sycl::queue &q) { return product(q, true); }},
    {"gravity", gravity},
    {"functions", functions},
    {"reduction", reduction},
    {"histogram", histogram},
    {"group_reduce", [](sycl::queue &q) {
        return collective(q, GROUP, false, [](sycl::nd_item<1> it, float x) {
            return sycl::reduce_over_group(it.get_group(), x, sycl::plus<>());
        });
    }},
    {"group_scan", [](sycl::queue &q) {
        return collective(q, GROUP, true, [](sycl::nd_item<1> it, float x) {
            return sycl::inclusive_scan_over_group(it.get_group(), x, sycl::plus<>());
        });
    }},
    {"sub_group_reduce", [](sycl::queue &q) {
        return collective(q, 16, false, [](sycl::nd_item<1> it, float x) {
            return sycl::reduce_over_group(it.get_sub_group(), x, sycl::plus<>());
        });
    }},
    {"dpl_reduce", [](sycl::queue &q) {
        return algorithm(q,
            [](auto policy, int *in, int *end, int *out) { *out = dpl::reduce(policy, in, end); return out + 1; },
            [](int *in, int *end, int *out) { *out = std::accumulate(in, end, 0); return out + 1; });
    }},
    {"dpl_scan", [](sycl::queue &q) {
        return algorithm(q,
            [](auto policy, int *in, int *end, int *out) { return dpl::inclusive_scan(policy, in, end, out); },
            [](int *in, int *end, int *out) { return std::partial_sum(in, end, out); });
    }},
    {"dpl_copy_if", [](sycl::queue &q) {
        return algorithm(q,
            [](auto policy, int *in, int *end, int *out) { return dpl::copy_if(policy, in, end, out, [](int x) { return x < 700; }); },
            [](int *in, int *end, int *out) { return std::copy_if(in, end, out, [](int x) { return x < 700; }); });
    }},
    {"dpl_sort", [](sycl::queue &q) {
        return algorithm(q,
            [](auto policy, int *in, int *end, int *out) { end = std::copy(in, end, out); dpl::sort(policy, out, end); return end; },
            [](int *in, int *end, int *out) { end = std::copy(in, end, out); std::sort(out, end); return end; });
    }},
};
// clang-format on

// Launches at least once, and returns the seconds of a launch.
double repeat_for(double seconds, sycl::queue &q, const trial &work)
{
    auto start = std::chrono::steady_clock::now();
    for (int launches = 1;; launches++) {
        work.launch();
        q.wait_and_throw();
        std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        if (spent.count() >= seconds)
            return spent.count() / launches;
    }
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 3) {
        for (const auto &each : cases)
            std::cout << each.first << '\n';
        return 0;
    }
    sycl::queue q{sycl::cpu_selector_v, sycl::property::queue::in_order{}};
    std::cout << std::unitbuf;
    trial work = cases.at(argv[1])(q);
    double first = repeat_for(0, q, work);
    if (std::string(argv[2]) == "--first") {
        std::cout << first << '\n';
        return !work.is_right();
    }
    repeat_for(1, q, work);
    std::cout << "ready" << '\n';
    for (std::string line; std::getline(std::cin, line);)
        std::cout << repeat_for(0.1, q, work) << '\n';
    return !work.is_right();
}
