#include "compiler/backend/lld_bridge.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

// lld writes a file beside its output and renames it, unless the output is descriptor 1.
static lld::Result link_into(int file, llvm::ArrayRef<const char *> line, std::string &errors)
{
    llvm::raw_string_ostream stream(errors);
    int saved = dup(STDOUT_FILENO);
    dup2(file, STDOUT_FILENO);
    lld::Result result = lld::lldMain(line, stream, stream, {{lld::Gnu, &lld::elf::link}});
    dup2(saved, STDOUT_FILENO);
    close(saved);
    return result;
}

LLVMMemoryBufferRef lld_link(const char *const *arguments, size_t count, char **message)
{
    llvm::SmallVector<const char *, 32> line = {"ld.lld", "-o", "-"};
    line.append(arguments, arguments + count);
    int file = memfd_create("linked", MFD_CLOEXEC);
    if (file < 0)
        return nullptr;
    std::string errors;
    lld::Result result = link_into(file, line, errors);
    if (!result.canRunAgain)
        llvm::report_fatal_error(errors.c_str(), false);
    auto linked = llvm::MemoryBuffer::getOpenFile(file, "linked", -1, false, true);
    close(file);
    if (result.retCode == 0 && linked)
        return llvm::wrap(linked->release());
    *message = strdup(linked ? errors.c_str() : linked.getError().message().c_str());
    return nullptr;
}

// Stands in for the initialisers of the targets that are not linked in.
extern "C" void lld_skip_target()
{
}
