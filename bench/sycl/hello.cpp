// The least that a SYCL program does.
#include <sycl/sycl.hpp>

int main()
{
    sycl::queue q{sycl::cpu_selector_v};
    int *values = sycl::malloc_shared<int>(1024, q);
    q.parallel_for(1024, [=](sycl::id<1> i) { values[i] = 2 * i; }).wait();
    return values[1023] != 2046;
}
