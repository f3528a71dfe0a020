/* The records of an observations file, field by field. These tables drive the encoder and the decoder, and are written
 * at the head of each file, so a reader finds fields and enum values by their names. docs/formats.md has the format. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "core/analysis_saved.h"
#include "recording/format.h"
#include "recording/run_info.h"

#define OBSERVATIONS_VERSION 1
#define SCHEMA_BYTES_MAX 65536

/* A block is a header of three little-endian 32-bit numbers, and then whole records. */
#define BLOCK_HEADER_BYTES 12
#define BLOCK_BYTES_MAX 65536
/* The sequence number of a block that holds no timed observations. */
#define BLOCK_OUT_OF_SEQUENCE UINT32_MAX
/* A text is one of these, or the offset in its block at which it stood before. */
#define TEXT_EMPTY 0
#define TEXT_FOLLOWS 1

/* Record types begin with enum observation_kind. */
enum {
	RECORD_FIRST_SAVED = OBSERVATION_KIND_COUNT,        /* Add an enum saved_kind. */
	RECORD_RUN = RECORD_FIRST_SAVED + SAVED_KIND_COUNT, /* struct run_info */
	RECORD_END,                                         /* struct end_record */
	RECORD_TYPE_COUNT,
};

/* Why a file stops before its game does. */
enum file_end {
	END_OF_CAPTURE,
	END_TURNED_OFF,
	END_AT_SIZE_LIMIT,
	END_DISK_TOO_SLOW,
	FILE_END_COUNT,
};

struct end_record {
	enum file_end why;
};

/* The names of an enum's values. */
struct enum_names {
	const char *name;
	const char *(*name_of)(size_t value); /* NULL if `names` has them. */
	const char *const *names;
	size_t count;
	size_t unknown; /* What a name that this version lacks becomes. With `count`, its record is left out. */
};

enum field_form {
	FORM_INT,
	FORM_FLOAT,
	FORM_DOUBLE,
	FORM_TEXT,
	FORM_NAME, /* An enum. */
	FORM_SET,  /* A bit for each value of an enum. */
	FORM_COUNT,
};

/* What a decoder lets through, to keep the analysis's numbers within their types. */
enum field_range {
	RANGE_AMOUNT, /* Up to 2^48 either way: a count, or three days. */
	RANGE_CLOCK,  /* Up to 2^58 either way: nine years. */
	RANGE_OPEN,   /* The same, or INT64_MAX. */
	RANGE_ANY,
	RANGE_BOOL,
	RANGE_SHARE, /* 0 to 1. */
};

struct field {
	const char *name;
	uint32_t offset;
	uint16_t bytes; /* Of one element, or of all a text's room. */
	uint16_t count; /* Of an array's elements; 0 for a single value. */
	uint8_t form, range;
	bool is_signed;
	const struct enum_names *names; /* Of its values, or else of an array's indexes. May be NULL. */
};

struct record_type {
	const char *name;
	size_t bytes;
	const struct field *fields;
	size_t field_count;
};

extern const struct record_type record_types[RECORD_TYPE_COUNT];
extern const struct enum_names *const all_enum_names[];
extern const char *const form_names[FORM_COUNT];

const char *enum_names_at(const struct enum_names *list, size_t value);

/* A number or an enum as 64 bits; a real number as its bit pattern. */
static inline uint64_t field_load(const struct field *field, const void *record, size_t index)
{
	const char *at = (const char *)record + field->offset + index * field->bytes;
	uint64_t wide;
	uint32_t word;
	uint16_t half;

	switch (field->bytes) {
	case sizeof(wide):
		return *(uint64_t *)memcpy(&wide, at, sizeof(wide));
	case sizeof(word):
		memcpy(&word, at, sizeof(word));
		return field->is_signed ? (uint64_t)(int32_t)word : word;
	case sizeof(half):
		return *(uint16_t *)memcpy(&half, at, sizeof(half));
	default:
		return (uint8_t)*at;
	}
}

/* The head of a file: its first line, the schema, and an empty line. */
void schema_write(struct text *text);
