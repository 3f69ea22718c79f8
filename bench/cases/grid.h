// References that cases of several classes share.
#pragma once

#include "harness/bench.h"

// The index of a cell in a row-major grid, with the coordinates clamped to its edges.
size_t grid_clamped(int x, int y, int width, int height);
// Measures and checks a kernel that takes (c, a, b, n) and multiplies square matrices.
void grid_matrix_product(int n, size_t local_x, size_t local_y);
