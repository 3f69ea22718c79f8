// The source of format-1.bin, which the first release made with -cl-std=CL3.0. Never make that file
// again: it stands for the binaries that users have saved.

typedef struct {
    char tag;
    int4 offsets;
} parameters;

constant int primes[] = {2, 3, 5, 7};
constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
global int items_seen = 100;

int mirrored(local int *values, size_t id)
{
    return values[7 - id];
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void mix_all(global int *out,
                                                                   local int *squares,
                                                                   parameters given, float2 sides,
                                                                   read_only image2d_t image)
{
    local int ids[8];
    size_t id = get_local_id(0);
    ids[id] = get_global_id(0);
    squares[id] = id * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = mirrored(ids, id) + mirrored(squares, id) * primes[id % 4] + given.tag +
                            given.offsets.w + convert_int_rte(hypot(sides.x, sides.y)) +
                            read_imagei(image, nearest, (int2)(id, 0)).x;
    atomic_inc(&items_seen);
}

kernel void k(global int *out)
{
    *out = items_seen;
}
