// What the planner needs to know of a CPU's speed, beyond what LLVM says of each operation.
#pragma once

typedef struct cpu_costs {
    // Cycles for each in code that does a mix of things, to choose between lanes and scalar code.
    double scalar_operation, scalar_access;
    double vector_operation, vector_access; // for each register
    double gathered_lane, scattered_lane;
    double serial_lane; // to move a lane's operands and result
    double division, locked_update, opaque_call, uncertain_branch;

    // Cycles for which one register's worth occupies its ports, to choose the size of a block.
    double multiplication, other_operation;
    double slow_operation; // a division or a square root
    double any_operation;
    double load, store, dispatch;

    // Cycles until a vector is ready.
    unsigned simple_latency, real_latency, slow_latency;
} cpu_costs;
