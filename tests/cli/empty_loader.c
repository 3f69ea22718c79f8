// An ICD loader that finds no platform, whatever the machine has.
#include "weft/opencl.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms,
                                 cl_uint *num_platforms)
{
    (void)num_entries, (void)platforms;
    *num_platforms = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

// The doctor only looks for this one.
extern EXPORTED void get_platform_info(void) __asm__("clGetPlatformInfo");
void get_platform_info(void)
{
}
