#pragma once

// Defines a hidden function. Both arguments are string literals.
#define ASSEMBLY_FUNCTION(name, code)                                                        \
    __asm__(".pushsection .text; .p2align 4\n"                                               \
            ".globl " name "; .hidden " name "; .type " name ", %function\n" name ":\n" code \
            ".size " name ", . - " name "; .popsection\n")
