// A library whose constructor calls the test that opens it, with the dynamic linker's lock held.
void plugin_is_starting(void);

__attribute__((constructor)) static void start(void)
{
    plugin_is_starting();
}
