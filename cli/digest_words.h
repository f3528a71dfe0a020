/* What a digest comes to, in words. */
#pragma once

#include "cli/digest.h"

/* "41 stutters cost 3.2 s. 78% of that was pipeline compiles on thread X." */
void digest_add_verdict(struct text *text, const struct digest *digest);
/* " on thread X", ", mostly on thread X", or nothing. */
void digest_add_thread(struct text *text, const struct digest *digest, enum cause cause);
