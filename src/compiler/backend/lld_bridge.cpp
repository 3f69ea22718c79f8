#include "compiler/backend/lld_bridge.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstring>

LLD_HAS_DRIVER(elf)

LLVMMemoryBufferRef lld_link(const char *const *arguments, size_t count, char **message)
{
    llvm::SmallVector<const char *, 32> line = {"ld.lld", "-o", "-"};
    line.append(arguments, arguments + count);
    std::string output, errors;
    llvm::raw_string_ostream output_stream(output), error_stream(errors);
    lld::Result result =
        lld::lldMain(line, output_stream, error_stream, {{lld::Gnu, &lld::elf::link}});
    if (!result.canRunAgain)
        llvm::report_fatal_error(errors.c_str(), false);
    if (result.retCode == 0)
        return llvm::wrap(llvm::MemoryBuffer::getMemBufferCopy(output).release());
    *message = strdup(errors.c_str());
    return nullptr;
}

// Stands in for the initialisers of the targets that are not linked in.
extern "C" void lld_skip_target()
{
}
