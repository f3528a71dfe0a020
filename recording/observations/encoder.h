/* Packs records into one block of an observations file. A block can be decoded with nothing but the schema. Text loses
 * its user and host names. Starts zeroed, and is touched only as it fills. */
#pragma once

#include "base/redactor.h"
#include "recording/observations/schema.h"

/* A slot for each field of each record type, and for each element of an array. */
#define ENCODER_SLOTS_MAX 4096
#define ENCODER_TEXTS 1024
/* No record is longer. */
#define RECORD_BYTES_MAX 24576

struct encoder {
	size_t length; /* Of the records so far. */
	size_t slot_count;
	uint16_t first_slots[RECORD_TYPE_COUNT]; /* One more than each type's; 0 before its first record. */
	uint16_t texts[ENCODER_TEXTS];           /* By their hashes: where texts lie in the block. */
	uint8_t block[BLOCK_HEADER_BYTES + BLOCK_BYTES_MAX];
	uint64_t slots[ENCODER_SLOTS_MAX]; /* The values of each type's last record. */
};

/* Whether the block must be finished before the next record. */
bool encoder_is_full(const struct encoder *encoder);
void encoder_add(struct encoder *encoder, struct redactor *redactor, size_t type, const void *record);
/* Completes `block` with its header, returns its size, and begins the next. It stays valid until a record is added. */
size_t encoder_finish(struct encoder *encoder, uint32_t sequence);
/* Covers all of the block that follows the checksum itself. */
uint32_t block_checksum(const uint8_t *block, size_t record_bytes);
