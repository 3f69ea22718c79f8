// Entry points by name.
#pragma once

typedef struct entry_point {
    const char *name;
    void *address;
} entry_point;

// A system's headers may lack these functions, or give them the parameters of an earlier revision,
// so they are not defined under their own names. Each table ends with a NULL name.
extern const entry_point command_buffer_entry_points[];
extern const entry_point command_recording_entry_points[];
extern const entry_point mutable_dispatch_entry_points[];
extern const entry_point global_variable_entry_points[];
