#include "compiler/program/guard_bridge.h"

#include <llvm/Support/ErrorHandling.h>

#include <new>

void guard_on_failed_allocation(void (*handler)())
{
    std::set_new_handler(handler);
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { std::get_new_handler()(); });
}
