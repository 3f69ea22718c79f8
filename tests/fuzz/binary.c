// Any bytes are refused as a program binary, or give one that is safe to use and to write again.
#include "protocol/binary.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);

enum {
    SIZE_OFFSET = 16,
    CHECKSUM_OFFSET = 24,
    HEADER_BYTES = 40
};

static void check_kernel(const kernel_signature *kernel)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const kernel_argument *argument = &kernel->arguments[i];
        uint64_t size = argument->kind == ARGUMENT_VALUE ? argument->size : 1;
        if (argument->kind >= ARGUMENT_KIND_COUNT || argument->offset + size > kernel->block_bytes)
            abort();
    }
}

static void check(byte_span image)
{
    program_binary *binary, *again;
    if (binary_parse(image, &binary) != BUILD_OK)
        return;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        check_kernel(&binary->kernels[i]);
    byte_buffer written = {0};
    binary_write(&written, binary);
    if (binary_parse(bytes_span(&written), &again) != BUILD_OK ||
        again->kernel_count != binary->kernel_count ||
        !span_equals(again->bitcode, binary->bitcode))
        abort();
    binary_free(again);
    binary_free(binary);
    bytes_free(&written);
}

// A fuzzer cannot guess a checksum, so this gives its changes a right one.
static void seal_and_check(byte_buffer *image)
{
    uint64_t size = image->size - HEADER_BYTES;
    digest checksum = digest_of((byte_span){image->data + HEADER_BYTES, size});
    memcpy(image->data + SIZE_OFFSET, &size, sizeof size);
    memcpy(image->data + CHECKSUM_OFFSET, &checksum, sizeof checksum);
    check(bytes_span(image));
}

static void write_sample(byte_buffer *image)
{
    kernel_argument arguments[] = {{.kind = ARGUMENT_BUFFER, .name = "out"},
                                   {.kind = ARGUMENT_VALUE, .size = 12, .alignment = 4}};
    kernel_signature kernel = {.name = "k", .arguments = arguments, .argument_count = 2};
    source_file source = {.name = "name", .text = span_of_string("text")};
    binary_write(image, &(program_binary){.kind = BINARY_EXECUTABLE,
                                          .bitcode = span_of_string("bitcode"),
                                          .kernels = &kernel,
                                          .kernel_count = 1,
                                          .sources = &source,
                                          .source_count = 1});
}

// The input is tried as a whole binary, as its sections, and as edits to a sound binary.
int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    check((byte_span){data, size});

    byte_buffer image = {0};
    write_sample(&image);
    const unsigned char *edits = (const unsigned char *)data;
    for (size_t i = 0; i + 2 < size; i += 3)
        image.data[HEADER_BYTES + (edits[i] << 8 | edits[i + 1]) % (image.size - HEADER_BYTES)] =
            data[i + 2];
    seal_and_check(&image);

    bytes_truncate(&image, HEADER_BYTES);
    bytes_append(&image, data, size);
    seal_and_check(&image);
    bytes_free(&image);
    return 0;
}
