// How the addresses of a memory access lie across the lanes.
#pragma once

#include "compiler/ir/address.h"
#include "compiler/shape/shape.h"

typedef struct access_form {
    LLVMValueRef pointer;
    shape lanes; // the pointer's shape, or a better one that holds for an address that is used
    // A narrow address is one pointer plus a 32-bit index for each lane, which counts `unit`s.
    // Within a small object that is exact, however the kernel's own arithmetic extends or wraps.
    bool narrow;
    int64_t unit;
    address scalar_part, index_part; // the latter has no base
} access_form;

access_form access_form_of(const shapes *known, LLVMValueRef pointer);

// Whether `value` is a plain load or store of a scalar that a vector can hold.
bool access_widens(const ir_unit *ir, LLVMValueRef value);

// Whether lanes would gather or scatter such an access, while rows use adjacent elements.
bool access_is_transposed(const shapes *known, LLVMValueRef value);

// Loads, or stores, in one block that touch neighbouring fields of the same record: the components
// of a float4, say. They are made together, as wide accesses and shuffles.
enum {
    MAX_FIELDS = 16,
    CACHE_LINE = 64,
};

typedef struct field_group {
    LLVMValueRef fields[MAX_FIELDS]; // by position in memory; NULL for a gap
    unsigned span, count;
    LLVMValueRef leader; // the first load or the last store, at which all are made
    unsigned leader_field;
} field_group;

// Puts every access of the block that widens in a group, be it alone. Defined in fields.c.
void fields_find(const shapes *known, LLVMBasicBlockRef block, map *groups);
// Whether a group with this stride is best made as whole vectors that cover all lanes' records.
bool fields_are_dense(const ir_unit *ir, const field_group *group, int64_t stride);

typedef enum access_strategy {
    ACCESS_SHARED, // all lanes use one address
    ACCESS_DENSE,  // whole vectors of memory, shuffled if the lanes' records have several fields
    ACCESS_SPARSE, // a gather or a scatter, or a piece of memory for each lane
    ACCESS_RAMP,   // whichever of those the step of a ramp turns out to allow
} access_strategy;

// How a group of fields is moved.
typedef struct access_plan {
    field_group group;
    access_form form;
    access_strategy strategy;
    bool is_tested;      // the strategy rests on a guess, and each vector that fails it is sparse
    bool shares_indices; // with several other loads, which need each lane's taken out only once
    bool is_transposed;  // a block of several rows with no mask moves each lane's rows at once
} access_plan;

// NULL for anything but an access that widens and differs between lanes. Defined in access_plan.c.
const access_plan *access_plan_of(const shapes *known, LLVMValueRef access);

// The addresses of one part: base + unit * indices if there is a base, else a vector of pointers.
typedef struct lane_addresses {
    LLVMValueRef base, indices;
    int64_t unit;
} lane_addresses;

struct emitter;
// For a form whose lanes are a ramp. If it is narrow, a long step holds only if all are active.
struct ramp access_ramp(struct emitter *out, const access_form *form, unsigned row);
lane_addresses access_addresses(struct emitter *out, const access_form *form, unsigned part);
LLVMValueRef access_lane_address(struct emitter *out, const lane_addresses *addresses,
                                 LLVMValueRef lane);
LLVMValueRef access_address_vector(struct emitter *out, const lane_addresses *addresses);
