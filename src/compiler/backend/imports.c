#include "compiler/backend/imports.h"

#include "base/bytes.h"
#include "protocol/message.h"

#include <elf.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <string.h>

typedef struct stub_text {
    byte_buffer code, names;
    size_t count;
} stub_text;

static void add_stub(stub_text *text, const target *cpu, const char *name)
{
    char slot[32];
    snprintf(slot, sizeof slot, ".Ltable+%zu", sizeof(uint64_t) * text->count++);
    bytes_printf(&text->names, ".asciz \"%s\"\n", name);
    bytes_printf(&text->code, ".globl \"%1$s\"\n.hidden \"%1$s\"\n.p2align 3\n\"%1$s\":\n", name);
    bytes_printf(&text->code, cpu->set->architecture->jump_through, slot);
}

// The file is LLVM's own output, so its offsets need no checks.
static void add_undefined_symbols(stub_text *text, const target *cpu, const char *file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    size_t section_count = header->e_shnum ? header->e_shnum : sections[0].sh_size;
    for (const Elf64_Shdr *section = sections; section < sections + section_count; section++) {
        if (section->sh_type != SHT_SYMTAB)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(file + section->sh_offset);
        for (size_t i = 1; i < section->sh_size / sizeof *symbols; i++) {
            const char *name = file + sections[section->sh_link].sh_offset + symbols[i].st_name;
            if (symbols[i].st_shndx == SHN_UNDEF && strcmp(name, "_GLOBAL_OFFSET_TABLE_") != 0)
                add_stub(text, cpu, name);
        }
    }
}

static const char *assemble(arena *memory, const target *cpu, LLVMContextRef context,
                            const char *assembly, LLVMMemoryBufferRef *object)
{
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("imports", context);
    LLVMSetTarget(module, cpu->triple);
    LLVMSetModuleInlineAsm2(module, assembly, strlen(assembly));
    const char *error = NULL;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(cpu->machine, module, LLVMObjectFile, &message,
                                            object)) {
        error = arena_printf(memory, "%s", message);
        LLVMDisposeMessage(message);
    }
    LLVMDisposeModule(module);
    return error;
}

const char *imports_make_stubs(arena *memory, const target *cpu, LLVMContextRef context,
                               LLVMMemoryBufferRef object, LLVMMemoryBufferRef *stubs)
{
    stub_text text = {0};
    add_undefined_symbols(&text, cpu, LLVMGetBufferStart(object));
    const char *assembly = arena_printf(memory,
                                        ".text\n%s"
                                        ".section .rodata\n"
                                        ".globl " IMPORT_NAMES_SYMBOL "\n" IMPORT_NAMES_SYMBOL ":\n"
                                        "%s.byte 0\n"
                                        ".data\n.p2align 3\n"
                                        ".globl " IMPORT_TABLE_SYMBOL "\n" IMPORT_TABLE_SYMBOL ":\n"
                                        ".Ltable: .zero %zu\n",
                                        bytes_text(&text.code), bytes_text(&text.names),
                                        sizeof(uint64_t) * text.count);
    bytes_free(&text.code);
    bytes_free(&text.names);
    *stubs = NULL;
    return text.count ? assemble(memory, cpu, context, assembly, stubs) : NULL;
}
