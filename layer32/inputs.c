/* Builds only where the 32-bit layer can: with libc, the kernel's headers and a static inih. */
#include <errno.h>
#include <ini.h>
#include <stddef.h>

int main(void)
{
	return ini_parse("", NULL, NULL) < 0 ? errno : 0;
}
