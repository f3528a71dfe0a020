/* Reads the fields of a record of samples.bin, whatever its bytes. */
#pragma once

#include "recording/samples.h"

/* What is left of one record. A number that is missing or out of range reads as 0. */
struct fields {
	const unsigned char *at, *end;
	bool is_damaged;
};

/* Marks the record, and returns 0. */
uint64_t fields_damaged(struct fields *fields);
uint64_t fields_number(struct fields *fields, uint64_t most);
int64_t fields_signed(struct fields *fields);
int64_t fields_ns(struct fields *fields);
size_t fields_bytes(struct fields *fields, void *bytes, size_t most);
void fields_plain(struct fields *fields, char *plain, size_t capacity);
/* Turns the sample into the next one. */
void fields_sample(const struct samples *samples, struct fields *fields, struct placed_sample *sample);
