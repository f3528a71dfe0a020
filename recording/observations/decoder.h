/* Reads an observations file, record by record, in bounded memory. The file is untrusted. Not for the layer. */
#pragma once

#include <stdio.h>

#include "recording/observations/schema.h"

struct decoder;

struct decoded {
	size_t type;
	/* Valid until the next read. Its numbers are in range, its text is plain, and what the file lacks is 0. */
	const void *record;
	uint32_t sequence; /* Of its block. */
};

/* Reads the file's head. The file stays the caller's. On failure, now (NULL) or later, words that complete "FILE ..."
 * are added to `problem`, which must outlive the decoder. */
struct decoder *decoder_create(FILE *file, struct text *problem);
/* Accepts NULL. */
void decoder_destroy(struct decoder *decoder);

/* False at the end, or on failure. Records of a type that this version lacks are passed over. */
bool decoder_next(struct decoder *decoder, struct decoded *decoded);
/* The first record type, field or name in the file's schema that this version lacks; empty if there is none. */
const char *decoder_unknown(const struct decoder *decoder);
