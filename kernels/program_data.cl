// Where code finds its program-scope variables. See compiler/frontend/variables.h.
#include "primitives.h"

__global void *__weft_program_data(void)
{
    return __weft_launch()->program_data;
}
