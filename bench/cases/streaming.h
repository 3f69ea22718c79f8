// The sizes that the driver's streaming cases and the native loops have in common.
#pragma once

enum {
    TRIAD_COUNT = 16000003,
    TRANSFER_BYTES = 128 << 20,
};
