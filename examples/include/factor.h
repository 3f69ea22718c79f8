// A kernel header for headers.c.
#define FACTOR 6
