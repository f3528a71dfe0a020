/* Parses the fields of one record of samples.bin. Safe on any bytes. */
#pragma once

#include "recording/samples.h"

/* The unread part of a record. A missing or out-of-range number reads as 0 and sets `is_damaged`. */
struct fields {
	const unsigned char *at, *end;
	bool is_damaged;
};

/* Sets `is_damaged`, and returns 0. */
uint64_t fields_damaged(struct fields *fields);
uint64_t fields_number(struct fields *fields, uint64_t most);
int64_t fields_signed(struct fields *fields);
int64_t fields_ns(struct fields *fields);
size_t fields_bytes(struct fields *fields, void *bytes, size_t most);
void fields_plain(struct fields *fields, char *plain, size_t capacity);
/* `sample` holds the record's previous sample, against which the next is encoded, and receives the next. */
void fields_sample(const struct samples *samples, struct fields *fields, struct placed_sample *sample);
