/* Link this into a test's library or program that must replace functions of the C library for the layer too. The layer
 * binds its imports to what dlvsym finds in the C library, and leaves an import alone if dlvsym finds nothing. */
#include <dlfcn.h>
#include <stddef.h>

/* The C library's names for the parameters are reserved ones.
 * NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) void *dlvsym(void *handle, const char *name, const char *version)
{
	/* The layer passes a library's handle. Sanitizers, the only other callers, do not. */
	if (handle != RTLD_NEXT && handle != RTLD_DEFAULT)
		return NULL;

	__typeof__(dlvsym) *next = (__typeof__(next))dlsym(RTLD_NEXT, "dlvsym");

	return next(handle, name, version);
}
