// Stands for another vendor's driver that crashes as soon as it is loaded.
#include <stdlib.h>
#include <sys/prctl.h>

__attribute__((constructor)) static void crash(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    abort();
}
