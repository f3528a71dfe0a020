/* Built with frame pointers, and also as libraries whose function has another name. */
#include "tests/unit/unwind/framed.h"

#include "tests/unit/unwind/shot.h"

KEPT static void INNER(void (*next)(void))
{
	volatile char locals[LOCALS_BYTES];

	locals[0] = 0;
	next();
	locals[1] = locals[0];
}

KEPT void framed_call(void (*next)(void))
{
	INNER(next);
	AFTER_CALL();
}
