// Any bytes are refused with a reason, or translate to a module that LLVM's verifier accepts.
#include "compiler/frontend/spirv/spirv.h"
#include "compiler/lower/library.h"
#include "runtime/build/il.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

// The real library would only refuse more.
bool library_defines(const char *name)
{
    (void)name;
    return true;
}

// Few changes of bytes get past the validator, so most changes here are to one word: it becomes a
// neighbouring number, or takes the low half (an id or an opcode) of another word.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    size_t count = size / sizeof(uint32_t);
    int choice = rand_r(&seed) % 8;
    if (count == 0 || choice == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    uint8_t *word = data + rand_r(&seed) % count * sizeof(uint32_t);
    if (choice < 4)
        *word += rand_r(&seed) % 9 - 4;
    else
        memmove(word, data + rand_r(&seed) % count * sizeof(uint32_t), sizeof(uint16_t));
    return size;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    if (il_find_fault((byte_span){data, size}))
        return 0;
    byte_buffer module = {0};
    il_append_native(&module, (byte_span){data, size});
    const uint64_t value = 3;
    for (uint32_t id = 0; id < 4; id++)
        il_specialise(&module, id, (byte_span){(const char *)&value, 1U << id});

    compiler_job job;
    job_open(&job);
    LLVMModuleRef translated = spirv_translate(&job, bytes_span(&module), false);
    if (translated ? !job_verify(&job, translated, "invalid") || job.log.size : !job.log.size)
        abort();
    job_close(&job);
    bytes_free(&module);
    return 0;
}
