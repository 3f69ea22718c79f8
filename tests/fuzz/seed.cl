// A start for the SPIR-V fuzzer, with the instructions that tests/spirv/kernels.cl lacks.

kernel void pipes(read_only pipe int from, write_only pipe int to, global int *out)
{
    int value;
    *out = read_pipe(from, &value) + get_pipe_num_packets(from);
    reserve_id_t id = work_group_reserve_write_pipe(to, 2);
    if (is_valid_reserve_id(id))
        write_pipe(to, id, 1, &value);
    work_group_commit_write_pipe(to, id);
}

kernel void images(read_only image2d_array_t from, write_only image3d_t to, sampler_t sampler)
{
    int4 at = get_image_width(from) + get_image_channel_order(to);
    write_imagef(to, at, read_imagef(from, sampler, at) + read_imagef(from, at));
}

kernel void groups(global int *out)
{
    int x = out[get_sub_group_local_id()];
    x = sub_group_reduce_add(x) + sub_group_broadcast(x, 1) + work_group_scan_inclusive_max(x);
    printf("%u", sub_group_ballot(x).x + sub_group_shuffle(x, 2));
}
