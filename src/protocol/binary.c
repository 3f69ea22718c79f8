#include "protocol/binary.h"

#include "base/numbers.h"
#include "protocol/record.h"

#include <stdlib.h>
#include <string.h>

#define BINARY_MAGIC "WEFTPROG"

enum {
    BINARY_FORMAT = 1
};

typedef struct binary_header {
    char magic[8];
    uint64_t format;
    uint64_t size;   // of the sections
    digest checksum; // of the sections
} binary_header;

// The tags are stored in program binaries: append only.
enum section_tag {
    SECTION_KIND = 1,
    SECTION_FLAGS,
    SECTION_OPTIONS,
    SECTION_BITCODE,
    SECTION_KERNEL, // one list for each
    SECTION_SOURCE, // one list for each
    SECTION_VARIABLES,
};

enum source_tag {
    SOURCE_NAME = 1,
    SOURCE_TEXT,
};

void source_file_write(byte_buffer *list, uint32_t tag, const source_file *file)
{
    size_t begun = record_begin(list, tag);
    record_put_string(list, SOURCE_NAME, file->name);
    record_put(list, SOURCE_TEXT, file->text);
    record_end(list, begun);
}

source_file source_file_read(byte_span contents)
{
    return (source_file){.name = record_get_string(contents, SOURCE_NAME),
                         .text = record_get(contents, SOURCE_TEXT)};
}

static void write_sources(byte_buffer *output, const program_binary *contents, bool annexed)
{
    for (uint32_t i = 0; i < contents->source_count; i++)
        if (contents->sources[i].is_annexed == annexed)
            source_file_write(output, SECTION_SOURCE, &contents->sources[i]);
}

static void read_sources(byte_span list, bool annexed, program_binary *binary)
{
    for (byte_span contents; record_next(&list, SECTION_SOURCE, &contents);) {
        binary->sources[binary->source_count] = source_file_read(contents);
        binary->sources[binary->source_count++].is_annexed = annexed;
    }
}

static void write_sections(byte_buffer *output, const program_binary *contents)
{
    record_put_number(output, SECTION_KIND, contents->kind);
    record_put_number(output, SECTION_FLAGS, contents->flags);
    record_put_string(output, SECTION_OPTIONS, contents->options);
    record_put(output, SECTION_BITCODE, contents->bitcode);
    for (uint32_t i = 0; i < contents->kernel_count; i++) {
        size_t begun = record_begin(output, SECTION_KERNEL);
        signature_write(output, &contents->kernels[i]);
        record_end(output, begun);
    }
    if (contents->variables.bytes)
        variables_write(output, SECTION_VARIABLES, &contents->variables);
    write_sources(output, contents, false);
}

void binary_write(byte_buffer *output, const program_binary *contents)
{
    binary_header header = {.magic = BINARY_MAGIC, .format = BINARY_FORMAT};
    size_t start = output->size;
    bytes_extend(output, sizeof header);
    write_sections(output, contents);
    if (output->failed)
        return;
    header.size = output->size - start - sizeof header;
    header.checksum = digest_of((byte_span){output->data + start + sizeof header, header.size});
    memcpy(output->data + start, &header, sizeof header);
    write_sources(output, contents, true);
}

bool binary_has_magic(byte_span image)
{
    size_t size = strlen(BINARY_MAGIC);
    return image.size >= size && memcmp(image.data, BINARY_MAGIC, size) == 0;
}

static bool read_header(byte_span image, binary_header *header)
{
    if (image.size < sizeof *header)
        return false;
    memcpy(header, image.data, sizeof *header);
    if (!binary_has_magic(image) || header->format != BINARY_FORMAT ||
        header->size > image.size - sizeof *header)
        return false;
    byte_span sections = {image.data + sizeof *header, header->size};
    return digest_equals(digest_of(sections), header->checksum);
}

static build_status read_sections(byte_span sections, byte_span annex, program_binary *binary)
{
    binary->kind = min_u64(record_get_number(sections, SECTION_KIND), BINARY_KIND_COUNT);
    binary->flags = (uint32_t)record_get_number(sections, SECTION_FLAGS);
    binary->options = record_get_string(sections, SECTION_OPTIONS);
    binary->bitcode = record_get(sections, SECTION_BITCODE);
    if (!record_list_is_readable(sections) || binary->kind == BINARY_KIND_COUNT ||
        !binary->bitcode.size ||
        !variables_read(record_get(sections, SECTION_VARIABLES), &binary->variables))
        return BUILD_BAD_BINARY;

    binary->kernels = calloc(record_count(sections, SECTION_KERNEL) + 1, sizeof(kernel_signature));
    binary->sources =
        calloc(record_count(sections, SECTION_SOURCE) + record_count(annex, SECTION_SOURCE) + 1,
               sizeof(source_file));
    if (!binary->kernels || !binary->sources)
        return BUILD_NO_MEMORY;
    read_sources(sections, false, binary);
    read_sources(annex, true, binary);
    byte_span contents;
    build_status status = BUILD_OK;
    while (status == BUILD_OK && record_next(&sections, SECTION_KERNEL, &contents))
        status = signature_read(contents, &binary->kernels[binary->kernel_count++]);
    return status;
}

static build_status parse(byte_span bytes, bool has_annex, program_binary **binary)
{
    *binary = NULL;
    binary_header header;
    if (!read_header(bytes, &header))
        return BUILD_BAD_BINARY;
    size_t image_size = sizeof header + header.size, size = has_annex ? bytes.size : image_size;
    // Programs that keep a binary as a string give it back with a NUL or padding after it.
    for (size_t i = size; i < bytes.size; i++)
        if (bytes.data[i])
            return BUILD_BAD_BINARY;
    program_binary *parsed = malloc(sizeof *parsed + size);
    if (!parsed)
        return BUILD_NO_MEMORY;
    const char *copy = memcpy(parsed + 1, bytes.data, size);
    *parsed = (program_binary){
        .image = {copy, image_size}, .annexed = {copy, size}, .checksum = header.checksum};

    build_status status = read_sections((byte_span){copy + sizeof header, header.size},
                                        (byte_span){copy + image_size, size - image_size}, parsed);
    if (status == BUILD_OK)
        *binary = parsed;
    else
        binary_free(parsed);
    return status;
}

build_status binary_parse(byte_span image, program_binary **binary)
{
    return parse(image, false, binary);
}

build_status binary_parse_annexed(byte_span annexed, program_binary **binary)
{
    return parse(annexed, true, binary);
}

void binary_add_flags(program_binary **binary, uint32_t flags)
{
    program_binary *old = *binary, changed = *old;
    if (!(flags & ~old->flags))
        return;
    changed.flags |= flags;
    byte_buffer annexed = {0};
    binary_write(&annexed, &changed);
    binary_parse_annexed(annexed.failed ? (byte_span){0} : bytes_span(&annexed), binary);
    bytes_free(&annexed);
    binary_free(old);
}

void binary_free(program_binary *binary)
{
    if (!binary)
        return;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        signature_free(&binary->kernels[i]);
    free(binary->kernels);
    free(binary->sources);
    free(binary);
}

const kernel_signature *binary_find_kernel(const program_binary *binary, const char *name)
{
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (strcmp(binary->kernels[i].name, name) == 0)
            return &binary->kernels[i];
    return NULL;
}
