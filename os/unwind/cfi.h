/* An image's call frame information (.eh_frame), read by libdw and reduced to a small rule for each address. */
#pragma once

#include "os/unwind/image.h"

/* A pseudo-register for the canonical frame address (CFA), which is the caller's stack pointer. */
#define BASE_CFA 31
#define RULE_SAVES_MAX 8

/* A register plus an offset, or the word that is stored there. */
struct frame_value {
	int32_t offset;
	uint8_t base;
	bool is_stored;
	uint8_t restores; /* The caller's register that this value restores. */
};

enum frame_kind {
	FRAME_UNDESCRIBED,
	FRAME_UNREADABLE, /* The description exists, but a frame_rule cannot express it. */
	FRAME_CALLED,
	FRAME_SIGNAL, /* A signal frame: the next frame was interrupted, and made no call. */
	FRAME_OUTERMOST,
};

struct frame_rule {
	enum frame_kind kind;
	uint32_t save_count;
	struct frame_value cfa, saves[RULE_SAVES_MAX];
};

struct code_range {
	uintptr_t start, bytes;
};

struct cfi;

/* Loads libdw, which takes the dynamic loader's lock. If this returns false, no frame rule can be read. */
bool cfi_load_library(void);

/* Returns NULL if the image has no usable call frame information. The image must outlive the result. */
struct cfi *cfi_open(const struct image *image);
/* Accepts NULL, as do the next two. */
void cfi_close(struct cfi *cfi);
/* Addresses are file addresses, without the load bias. Returns false if no description covers the address. */
bool cfi_function(struct cfi *cfi, uintptr_t address, struct code_range *function);
struct frame_rule cfi_rule(struct cfi *cfi, uintptr_t address);
