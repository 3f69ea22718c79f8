__kernel void binary_search(__global int *found, __global const int *keys,
                            __global const int *sorted, int n, int length)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    int key = keys[i];
    int low = 0, high = length - 1, position = -1;
    while (low <= high) {
        int middle = (low + high) / 2;
        int value = sorted[middle];
        if (value == key) {
            position = middle;
            break;
        }
        if (value < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    found[i] = position;
}
