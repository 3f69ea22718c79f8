// weft-compiler: the process that the driver library starts to compile for it.
#include "compiler/program/offline.h"
#include "compiler/program/serve.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--serve") == 0)
        return serve_host(argv[2]);
    return offline_run(argc, argv);
}
