// A kernel that goes wrong in the way that the argument names: `assert` or `overrun`, or with
// unified shared memory `usm-overrun` or `usm-freed`.
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <string>

int main(int argc, char **argv)
{
    sycl::queue q{sycl::cpu_selector_v};
    std::string fault = argc > 1 ? argv[1] : "";
    size_t forbidden = fault == "assert" ? 5 : 99, shift = fault == "overrun";
    sycl::buffer<int> values(8);
    try {
        q.submit([&](sycl::handler &h) {
             sycl::accessor out(values, h, sycl::write_only);
             h.parallel_for(8, [=](sycl::id<1> i) {
                 assert(i[0] != forbidden);
                 out[i + shift] = 1; // the store
             });
         }).wait_and_throw();
        size_t length = fault == "usm-overrun" ? 7 : 8;
        struct {
            int *data;
        } view{sycl::malloc_shared<int>(length, q)};
        if (fault == "usm-freed")
            sycl::free(view.data, q);
        q.parallel_for(8, [=](sycl::id<1> i) { view.data[i] = 1; }).wait_and_throw();
    } catch (const sycl::exception &error) {
        std::printf("the launch failed: %s\n", error.what());
        return 3;
    }
    std::puts("the launch succeeded");
}
