// A kernel header for headers.c.
static int increment(int value)
{
    return value + 1;
}
