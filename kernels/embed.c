// Puts the packed library into the compiler, where compiler/lower/library.c reads it.
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        ".globl weft_library\n"
        "weft_library: .incbin \"" LIBRARY_ARCHIVE_PATH "\"\n"
        ".popsection");
