// Memory, types and the other things that a single work-item can use.
#include "cases.h"

#include <cmath>
#include <complex>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace oneapi = sycl::ext::oneapi;
namespace experimental = sycl::ext::oneapi::experimental;

CASE(buffers)
{
    std::vector<int> host(35 * 17);
    {
        sycl::buffer<int, 2> grid(host.data(), {35, 17});
        q.submit([&](sycl::handler &h) {
            sycl::accessor all(grid, h, sycl::write_only);
            h.parallel_for(grid.get_range(), [=](sycl::item<2> i) { all[i] = i.get_linear_id(); });
        });
        q.submit([&](sycl::handler &h) {
            sycl::accessor part(grid, h, sycl::range(3, 4), sycl::id(5, 6));
            h.parallel_for(sycl::range(3, 4), [=](sycl::id<2> i) { part[i] *= -1; });
        });
    }
    for (int i = 0; i < 35 * 17; i++)
        EXPECT(host[i] == (i / 17 >= 5 && i / 17 < 8 && i % 17 >= 6 && i % 17 < 10 ? -i : i));
}

CASE(ranges_that_are_rounded_up)
{
    const size_t rows = 1031, columns = 6, depth = 5;
    size_t *out = zeros<size_t>(q, rows * columns * depth + 1);
    q.parallel_for(sycl::range(rows, columns * depth), [=](sycl::item<2> i) {
         out[i.get_linear_id()] += i[0];
     }).wait();
    q.parallel_for(sycl::range(rows, columns, depth), [=](sycl::item<3> i) {
         out[i.get_linear_id()] += i[2];
     }).wait();
    for (size_t i = 0; i < rows * columns * depth; i++)
        EXPECT(out[i] == i / (columns * depth) + i % depth);
    EXPECT(out[rows * columns * depth] == 0);
}

CASE(unified_memory_of_an_odd_size)
{
    const int count = 100003;
    int *device = sycl::malloc_device<int>(count + 1, q);
    int *host = sycl::malloc_host<int>(count + 1, q);
    q.fill(device, 7, count + 1);
    q.parallel_for(count, [=](sycl::id<1> i) { device[i] += i; });
    q.copy(device, host, count + 1).wait();
    for (int i = 0; i < count; i++)
        EXPECT(host[i] == 7 + i);
    EXPECT(host[count] == 7);
}

CASE(linked_list)
{
    struct node {
        node *next;
        int value;
    };
    node *nodes = zeros<node>(q, 50);
    for (int i = 0; i < 50; i++)
        nodes[i] = {i ? &nodes[i - 1] : nullptr, i};
    int *sums = zeros<int>(q, 50);
    q.parallel_for(50, [=](sycl::id<1> i) {
         for (node *at = &nodes[i]; at; at = at->next)
             sums[i] += at->value;
     }).wait();
    for (int i = 0; i < 50; i++)
        EXPECT(sums[i] == i * (i + 1) / 2);
}

template <typename T>
using atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

CASE(atomics)
{
    int *ints = zeros<int>(q, 3);
    float *floats = zeros<float>(q, 2);
    double *sum = zeros<double>(q, 1);
    long *bits = zeros<long>(q, 1);
    q.parallel_for(1024, [=](sycl::id<1> id) {
         int i = id;
         atomic<int>(ints[0]) += i;
         atomic<int>(ints[1]).fetch_min(-i);
         for (int seen = 0; !atomic<int>(ints[2]).compare_exchange_weak(seen, seen + 2);) {
         }
         atomic<float>(floats[0]) += 0.5f;
         atomic<float>(floats[1]).fetch_max(i);
         atomic<double>(*sum) -= i;
         atomic<long>(*bits) |= 1L << i % 40;
         sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
     }).wait();
    EXPECT(ints[0] == 523776 && ints[1] == -1023 && ints[2] == 2048);
    EXPECT(floats[0] == 512 && floats[1] == 1023 && *sum == -523776 && *bits == (1L << 40) - 1);
}

struct line {
    float slope;
    char offset;
    bool negated;
};
constexpr sycl::specialization_id<int> repeats(3);
constexpr sycl::specialization_id<line> shape(line{1, 2, false});

CASE(specialisation_constants)
{
    float *out = zeros<float>(q, 1);
    for (bool chosen : {false, true}) {
        q.submit([&](sycl::handler &h) {
             if (chosen) {
                 h.set_specialization_constant<repeats>(10);
                 h.set_specialization_constant<shape>({2.5f, 4, true});
             }
             h.single_task([=](sycl::kernel_handler kernel) {
                 line l = kernel.get_specialization_constant<shape>();
                 float y = l.slope * kernel.get_specialization_constant<repeats>() + l.offset;
                 *out = l.negated ? -y : y;
             });
         }).wait();
        EXPECT(*out == (chosen ? -29 : 5));
    }
}

experimental::device_global<int[4]> counters;
experimental::device_global<int,
                            decltype(experimental::properties(experimental::device_image_scope))>
    in_image;

CASE(device_global)
{
    int values[4] = {1, 2, 3, 4};
    q.copy(values, counters);
    q.parallel_for(4, [](sycl::id<1> i) { counters[i[0]] *= 10; });
    q.copy(counters, values).wait();
    EXPECT(values[0] == 10 && values[3] == 40);
}

CASE(device_global_in_an_image)
{
    int *out = zeros<int>(q, 1);
    for (int i = 0; i < 3; i++)
        q.single_task([=] { *out = ++in_image.get(); });
    q.wait();
    EXPECT(*out == 3);
}

template <typename F> static std::string output_of(F action)
{
    int file = memfd_create("output", 0);
    std::fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(file, STDOUT_FILENO);
    std::string text(256, 0);
    try {
        action();
        std::fflush(stdout);
        text.resize(pread(file, text.data(), text.size(), 0));
    } catch (const std::exception &error) {
        text = error.what();
    }
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(file);
    return text;
}

CASE(stream)
{
    std::string text = output_of([&] {
        q.submit([&](sycl::handler &h) {
             sycl::stream out(1024, 256, h);
             h.single_task([=] {
                 out << "n " << -42 << ' ' << 1.5f << ' ' << sycl::int2(1, 2) << sycl::endl;
             });
         }).wait();
        q.wait();
    });
    if (text != "n -42 1.5 1, 2\n")
        throw std::runtime_error(text);
}

CASE(formatted_output)
{
    std::string text = output_of(
        [&] { q.single_task([] { experimental::printf("%d %s %.2f\n", 7, "is", 7.0); }).wait(); });
    if (text != "7 is 7.00\n")
        throw std::runtime_error(text);
}

CASE(half_and_bfloat16)
{
    sycl::half *halves = zeros<sycl::half>(q, 64);
    float *rounded = zeros<float>(q, 64);
    q.parallel_for(64, [=](sycl::id<1> i) {
         halves[i] = sycl::sqrt(sycl::half(float(i[0] % 8 * (i[0] % 8)))) + sycl::half(0.5f);
         rounded[i] = oneapi::bfloat16(256.0f + i[0]);
     }).wait();
    for (int i = 0; i < 64; i++) {
        EXPECT(float(halves[i]) == i % 8 + 0.5f);
        EXPECT(rounded[i] == 256 + 2 * std::nearbyint(i / 2.0));
    }
}

struct fields {
    unsigned low : 3;
    int middle : 14;
    unsigned high : 7;
    char after;
    unsigned long wide : 37;
} __attribute__((packed));

static void stir(fields &f, int i)
{
    f.low += i;
    f.middle -= 1000 * (i % 8);
    f.high ^= f.low << 2;
    f.wide = (unsigned long)f.middle * 1234567 >> f.low;
}

CASE(bit_fields)
{
    fields *all = zeros<fields>(q, 64);
    q.parallel_for(64, [=](sycl::id<1> i) { stir(all[i], i); }).wait();
    for (int i = 0; i < 64; i++) {
        fields f{};
        stir(f, i);
        EXPECT(f.low == all[i].low && f.middle == all[i].middle && f.high == all[i].high &&
               f.wide == all[i].wide && all[i].after == 0);
    }
}

// The optimiser turns these into LLVM's intrinsics, and into integers of odd widths.
static unsigned long idioms(unsigned a, unsigned b)
{
    unsigned long total = (a > b ? a - b : 0) + (a << b % 32 | a >> -b % 32) + __builtin_bswap32(a);
    unsigned product;
    total += __builtin_mul_overflow(a, b, &product) + __builtin_popcount(a) + __builtin_clz(a | 1);
    total += (a + b < a ? ~0U : a + b) + __builtin_bitreverse32(b) + (a < b ? -1 : a > b);
    for (unsigned i = 0; i < a % 100; i++)
        total += i * i;
    switch (b % 4) {
    case 0:
        return total;
    case 1:
        return total * 3;
    case 2:
        return total / (a | 1);
    default:
        return ~total;
    }
}

CASE(integer_idioms)
{
    unsigned long *out = zeros<unsigned long>(q, 256);
    q.parallel_for(256, [=](sycl::id<1> i) {
         out[i] = idioms(i[0] * 2654435761U, i[0] * 40503U + (i[0] << 27) + 1);
     }).wait();
    for (unsigned i = 0; i < 256; i++)
        EXPECT(out[i] == idioms(i * 2654435761U, i * 40503U + (i << 27) + 1));
}

static double library_calls(double x)
{
    char bytes[24] = {};
    std::memset(bytes, int(x), 20);
    std::memcpy(bytes + 1, &x, 4);
    std::complex<double> z = std::exp(std::complex<double>(0.01 * x, x)) / std::complex(x, 1.0);
    return std::abs(z) + std::sin(x) + std::log1p(x) + std::pow(x, 1.5) + std::erf(x) + bytes[19];
}

CASE(standard_library)
{
    double *out = zeros<double>(q, 64);
    q.parallel_for(64, [=](sycl::id<1> i) { out[i] = library_calls(i[0]); }).wait();
    for (int i = 0; i < 64; i++)
        EXPECT(std::abs(out[i] - library_calls(i)) < 1e-9);
}

CASE(vectors)
{
    sycl::float4 *out = zeros<sycl::float4>(q, 16);
    q.parallel_for(16, [=](sycl::id<1> i) {
         sycl::float4 v = sycl::float4(1, 2, 3, 4) * float(i[0]);
         sycl::int4 whole = (v + 0.5f).convert<int, sycl::rounding_mode::rtn>();
         sycl::float4 reversed = whole.convert<float>().swizzle<3, 2, 1, 0>();
         sycl::marray<float, 5> five(sycl::dot(v, v));
         out[i] = sycl::clamp(reversed, 0.0f, 50.0f) + sycl::fmax(five, five * 2)[4];
     }).wait();
    for (int i = 0; i < 16; i++)
        EXPECT(out[i].x() == std::min(4 * i, 50) + 60 * i * i && out[i].w() == i + 60 * i * i);
}

int main(int argc, char **argv)
{
    return run_cases(argc, argv);
}
