#include "compiler/program/targets.h"

#include "compiler/backend/backend.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct kept_target {
    pthread_mutex_t warming;
    char *name; // NULL while the target is not open
    target cpu;
} kept[2] = {{.warming = PTHREAD_MUTEX_INITIALIZER}, {.warming = PTHREAD_MUTEX_INITIALIZER}};

static bool reopen(struct kept_target *slot, const char *name, bool quick)
{
    name = name ? name : "";
    if (slot->name && strcmp(slot->name, name) == 0)
        return true;
    if (slot->name)
        target_close(&slot->cpu);
    free(slot->name);
    slot->name = target_open(&slot->cpu, name, quick) ? strdup(name) : NULL;
    return slot->name != NULL;
}

const target *targets_get(const char *name, bool quick)
{
    struct kept_target *slot = &kept[quick];
    pthread_mutex_lock(&slot->warming);
    bool open = reopen(slot, name, quick);
    pthread_mutex_unlock(&slot->warming);
    return open ? &slot->cpu : NULL;
}

// Much of LLVM sets itself up, and is paged in, only when a first function passes through it.
static void emit_empty_function(const target *cpu)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(
        builder, LLVMAppendBasicBlockInContext(context, LLVMAddFunction(module, "f", type), ""));
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    target_adopt_module(cpu, module);

    arena memory = {0};
    LLVMMemoryBufferRef object;
    if (!backend_emit(&(backend_job){.memory = &memory, .cpu = cpu, .module = module}, false,
                      &object))
        LLVMDisposeMemoryBuffer(object);
    arena_free(&memory);
    LLVMContextDispose(context);
}

void targets_warm_up(const char *name)
{
    for (int quick = 1; quick >= 0; quick--) {
        struct kept_target *slot = &kept[quick];
        pthread_mutex_lock(&slot->warming);
        // One that is open may be in use.
        if (!slot->name && reopen(slot, name, quick))
            emit_empty_function(&slot->cpu);
        pthread_mutex_unlock(&slot->warming);
    }
}
