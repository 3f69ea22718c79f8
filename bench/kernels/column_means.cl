__kernel void column_means(__global float *mean, __global const float *data, int rows, int columns)
{
    int column = get_global_id(0);
    if (column < columns) {
        float sum = 0.0f;
        for (int row = 0; row < rows; row++)
            sum += data[row * columns + column];
        mean[column] = sum / rows;
    }
}
