/* Preloaded under a sanitizer, so that no library is unloaded: all that a driver's globals held would then pass for a
 * leak, and its frames would have no names. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
	(void)handle;
	return 0;
}
