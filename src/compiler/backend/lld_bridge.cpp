#include "compiler/backend/lld_bridge.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstring>

LLD_HAS_DRIVER(elf)

char *lld_run(const char *const *arguments, size_t count)
{
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    lld::Result result =
        lld::lldMain({arguments, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
    if (!result.canRunAgain)
        llvm::report_fatal_error(messages.c_str(), false);
    return result.retCode == 0 ? nullptr : strdup(messages.c_str());
}

// Stands in for the initialisers of the targets that are not linked in.
extern "C" void lld_skip_target()
{
}
