#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void haversine_double(__global double *kilometres, __global const double *latitude,
                               __global const double *longitude, double from_latitude, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        double north = sin(0.5 * (latitude[i] - from_latitude));
        double east = sin(0.5 * longitude[i]);
        double h = north * north + cos(latitude[i]) * cos(from_latitude) * east * east;
        kilometres[i] = 12742.0 * asin(sqrt(h));
    }
}
