/* For LD_PRELOAD: plants stalls in any GLX program. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "bench/stalls/guest.h"

__attribute__((visibility("default"))) void glXSwapBuffers(void *display, unsigned long drawable);

void glXSwapBuffers(void *display, unsigned long drawable)
{
	static void (*swap)(void *, unsigned long);
	static char thread[16];

	if (!swap) {
		*(void **)&swap = dlsym(RTLD_NEXT, "glXSwapBuffers");
		prctl(PR_GET_NAME, thread);
	}
	if (!swap || !guest_frame(thread))
		exit(swap ? 0 : 1);
	swap(display, drawable);
}
