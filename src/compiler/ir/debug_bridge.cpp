#include "compiler/ir/debug_bridge.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MD5.h>

using namespace llvm;

bool bridge_file_holds(LLVMMetadataRef file, const char *text, size_t size)
{
    auto checksum = unwrap<DIFile>(file)->getChecksum();
    return checksum && checksum->Value == MD5::hash(arrayRefFromStringRef({text, size})).digest();
}

void bridge_move_source(LLVMModuleRef module, const char *text, size_t size, const char *path)
{
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    SmallVector<DIScope *> scopes(finder.subprograms());
    append_range(scopes, finder.compile_units());
    append_range(scopes, finder.scopes());
    SmallPtrSet<DIFile *, 8> seen;
    for (DIScope *scope : scopes) {
        DIFile *file = scope->getFile();
        if (file && seen.insert(file).second && bridge_file_holds(wrap(file), text, size))
            file->replaceOperandWith(0, MDString::get(file->getContext(), path));
    }
}

static DIExpression *flatten(DIExpression *location)
{
    unsigned space;
    const DIExpression *rest = DIExpression::extractAddressClass(location, space);
    return DIExpression::get(location->getContext(),
                             rest ? rest->getElements() : ArrayRef<uint64_t>());
}

void bridge_flatten_locations(LLVMModuleRef module)
{
    for (Function &function : *unwrap(module))
        for (Instruction &instruction : instructions(function))
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                record.setExpression(flatten(record.getExpression()));
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    for (DIGlobalVariableExpression *variable : finder.global_variables())
        variable->replaceOperandWith(1, flatten(variable->getExpression()));
}

void bridge_set_dwarf_version(LLVMModuleRef module, unsigned version)
{
    unwrap(module)->setModuleFlag(Module::Max, "Dwarf Version", version);
}
