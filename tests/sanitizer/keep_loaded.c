/* Preloaded under a sanitizer, so that no library is unloaded. Otherwise all that a driver's globals held would be
 * reported as a leak, and the driver's stack frames would have no names. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
	(void)handle;
	return 0;
}
