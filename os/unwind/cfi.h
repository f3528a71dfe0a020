/* An image's call frame information (.eh_frame), read by libdw and boiled down to a small rule for each address. */
#pragma once

#include "os/unwind/image.h"

/* In place of a register: the canonical frame address, which is the caller's stack pointer. */
#define BASE_CFA 31
#define RULE_SAVES_MAX 8

/* A register plus an offset, or the word that is stored there. */
struct frame_value {
	int32_t offset;
	uint8_t base;
	bool is_stored;
	uint8_t restores; /* The caller's register that it gives. */
};

enum frame_kind {
	FRAME_UNDESCRIBED,
	FRAME_UNREADABLE, /* Described, in a way that a rule cannot hold. */
	FRAME_CALLED,
	FRAME_SIGNAL, /* Its caller was interrupted, and made no call. */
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

/* Loads libdw, and so takes the dynamic loader's lock. Without it, no frame can be read. */
bool cfi_load_library(void);

/* NULL if the image has none. The image must outlive it. */
struct cfi *cfi_open(const struct image *image);
/* Accepts NULL, as do the next two. */
void cfi_close(struct cfi *cfi);
/* Addresses are as in the file. False if no description covers this one. */
bool cfi_function(struct cfi *cfi, uintptr_t address, struct code_range *function);
struct frame_rule cfi_rule(struct cfi *cfi, uintptr_t address);
