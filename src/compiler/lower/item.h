// The item function: what one work-item does, as an ordinary function of its ids.
//
// It starts as a wrapper that unpacks the argument block and calls the kernel. The passes below
// then remove, in the order given, everything that is particular to OpenCL but barriers.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/lower/alias.h"
#include "protocol/signature.h"
#include "protocol/variant.h"

// Its parameters, which the regions cut from it share. An item's share of scratch memory is its
// slot: the group gives one to each item if the kernel has barriers, and else one to each lane.
typedef enum item_parameter {
    ITEM_LAUNCH,
    ITEM_ARGUMENTS,
    ITEM_LOCAL,
    ITEM_SCRATCH,
    ITEM_STATE, // where a region leaves what the whole group carries to the next
    ITEM_SLOT_COUNT,
    ITEM_GROUP_ID, // this and the next three come once for each dimension
    ITEM_LOCAL_SIZE = ITEM_GROUP_ID + 3,
    ITEM_LOCAL_ID = ITEM_LOCAL_SIZE + 3, // from here on they differ between items
    ITEM_GLOBAL_ID = ITEM_LOCAL_ID + 3,
    ITEM_SLOT = ITEM_GLOBAL_ID + 3,
    ITEM_PARAMETER_COUNT,
} item_parameter;

// Until lower_locals, a global of this name and the argument's number stands for a `local` pointer.
#define ITEM_LOCAL_ARGUMENT "weft.local.%u"
#define ITEM_BARRIER "__weft_barrier"

typedef struct item {
    ir_unit *ir;
    const kernel_signature *kernel;
    const variant *facts;
    LLVMValueRef function;
    bool *restricted; // by argument: declared `restrict`
    memory_objects objects;
    alias_scopes scopes;
    bool has_barriers;
    bool ignores_groups;
    bool merges_groups; // it depends on its groups only through ids, which it now computes itself
    bool bypasses_buffers; // see effects.h
    bool groups_may_communicate;
    bool records_stops; // see group/stops.h
    uint64_t stops_offset;
    VECTOR(struct window) windows; // see privatisation.h
    uint32_t local_size[3];        // zero when only known at run time
    uint32_t row_length;  // unless zero, the runtime folds the flat NDRange into rows this long
    uint32_t bundle;      // unless zero, up to so many groups run together: see group/bundles.h
    uint64_t local_bytes; // of the kernel's own variables
    uint64_t slot_bytes;  // of scratch memory, for each slot
} item;

static inline bool item_knows(const item *work, enum variant_flags fact)
{
    return work->facts->flags & fact;
}

// item.c

// Wraps the kernel and makes all else in the module internal. False if there is no such kernel.
bool item_create(item *work);
// Makes every other definition in the module internal, under a symbol that the back end's own calls
// cannot bind to: a program may define a `memcpy` or an `fmaf`.
void item_hide_all_but(const ir_unit *ir, LLVMValueRef kept);
// The function that had this name before that.
LLVMValueRef item_hidden_function(const ir_unit *ir, const char *name);
// Begins a function with the item's parameters, followed by `extra` ones.
LLVMValueRef item_begin_function(const item *work, const char *name, const LLVMTypeRef *extra,
                                 unsigned extra_count);
// Tells LLVM what is known by now of such a function's parameters.
void item_describe_parameters(const item *work, LLVMValueRef function);
// Promises that a parameter lies in [first, end).
void item_limit_range(const ir_unit *ir, LLVMValueRef function, item_parameter parameter,
                      uint64_t first, uint64_t end);
// The argument that `pointer` points into, or -1 if it is not a fixed place in the argument block.
int item_argument_at(const item *work, LLVMValueRef pointer);
// Builds the address of the argument block from that of the weft_launch.
LLVMValueRef item_load_arguments(ir_unit *ir, LLVMValueRef launch, const kernel_signature *kernel);
// Reserves scratch memory in every slot, and returns its offset there.
uint64_t item_reserve(item *work, uint64_t bytes, uint64_t alignment);
// Builds, in `function`, the address of the area that holds `offset` of all slots.
LLVMValueRef item_area(const item *work, LLVMValueRef function, uint64_t offset);
// Builds a load of one dimension of a weft_launch field. Defined in primitives.c.
LLVMValueRef item_launch_field(const item *work, size_t field, unsigned dimension);
// Whether LLVM has merged loads of several fields of the launch into one, whose address it chooses.
bool item_chooses_launch_fields(const item *work);
// Whether the items of a group share memory, barriers or lanes. Defined there too, like the next.
bool item_cooperates(const item *work);
// Lets the runtime choose the tiles, if the function has come to use only its global ids.
void item_merge_groups_if_unnamed(item *work);
// Builds `pointer` rounded up to an alignment greater than the runtime's.
LLVMValueRef item_align(const item *work, LLVMValueRef pointer, uint64_t alignment);

// The passes, one to a file.

// Lets a write to some components of a vector leave the memory of the others alone.
void lower_component_stores(ir_unit *ir);
// Makes integer division safe for every divisor: OpenCL's never traps.
void lower_divisions(ir_unit *ir);
// Folds the built-in library's questions about the CPU.
void lower_cpu_questions(ir_unit *ir);
// Inlines the kernel and all that it calls, but for large functions that need no ids.
void lower_calls(item *work);
// Tells LLVM which accesses go to different objects.
void lower_aliasing(item *work);
// Turns `local` variables and arguments into addresses in local memory.
void lower_locals(item *work);
// Turns __weft_is_local and __weft_is_private into tests of the address.
void lower_space_tests(const item *work);
// For the reference executor instead, whose __weft_is_local knows only of the kernel's arguments.
void lower_static_local_tests(ir_unit *ir);
// Turns the other primitives of kernels/primitives.h into parameters.
void lower_primitives(item *work);
// Folds the loads that the variant knows the result of, and marks the launch's others invariant.
void lower_known_facts(item *work);
// Turns memcpy and memset into loads and stores, where that lets them use SIMD lanes.
void lower_block_copies(ir_unit *ir, LLVMValueRef function);
// Moves private arrays to scratch memory, interleaved by slot where that cannot be noticed.
void lower_private_arrays(item *work);
// Lets no access assume more than the alignment of one element: a buffer may be the host's memory.
void lower_alignment(ir_unit *ir);
// Programs cast byte pointers to word pointers at any offset, so the alignment that an access to a
// private array claims is not to be trusted. This gives what can be proved, up to `most`.
unsigned alignment_in_private_array(const ir_unit *ir, LLVMValueRef access, unsigned most);
// Withdraws the rest before LLVM optimises, since it takes two aligned words for the same or apart.
void lower_private_alignment(const item *work);
// Removes the lock from atomics that only this thread can see. Runs after vectorisation, which
// must know them as atomics to let colliding lanes take turns.
void lower_unshared_atomics(ir_unit *ir);
