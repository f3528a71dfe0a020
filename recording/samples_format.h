/* What the writer and the reader of samples.bin agree on. docs/formats.md describes it. */
#pragma once

#define SAMPLES_MAGIC "CULPRITS\2\0\0\0"
#define SAMPLES_MAGIC_OF_FORMAT_1 "CULPRITS\1\0\0\0"
#define SAMPLES_MAGIC_BYTES 12
/* The rest of the magic is the version. */
#define SAMPLES_SIGNATURE_BYTES 8
/* A record starts with one byte for its kind and two bytes for its length. */
#define RECORD_HEAD_BYTES 3

enum record_kind {
	RECORD_NOTHING,
	RECORD_SAMPLING,
	RECORD_MODULE,
	RECORD_NODES,
	RECORD_ZONE,
	RECORD_THREAD,
	RECORD_FRAMES,
	RECORD_SAMPLES,
	RECORD_LOST,
	RECORD_LIMIT,
	RECORD_SELF_SPAN,
	RECORD_CAUSES,
};

enum samples_limit {
	LIMIT_NONE,
	LIMIT_ORDINARY,
	LIMIT_ALL,
};

/* The flags in a sample's first byte. Without its NEW flag, a field has the same value as in the previous sample. */
enum sample_flag {
	SAMPLE_IN_SLOW_FRAME = 1,
	SAMPLE_NEW_FRAME = 2,
	SAMPLE_NEW_THREAD = 4,
	SAMPLE_NEW_ZONE = 8,
	SAMPLE_NEW_LENGTH = 16,
	SAMPLE_IS_WAIT = 32,
	SAMPLE_HAS_EVENTS = 64,
};
