/* What a panel has once needed room for. It keeps that room until the rows or the view of the counters change, so that
 * it does not pulse as zones and readings come and go. */
#pragma once

#include "config/config.h"
#include "core/live.h"

/* Starts zeroed. */
struct held_rows {
	struct row_list list;
	enum counter_view counter_view;
	int of[ROW_COUNT];         /* The most rows that each list has wanted. */
	uint8_t fields[ROW_COUNT]; /* Of each reading, a bit for each field that has had news. */
};

/* Takes in the rows in force, and the view's readings. */
void held_update(struct held_rows *held, const struct config *config, const struct live_view *view);
/* The set of the list's rows, without the readings that were not named and have had nothing to say. */
uint32_t held_shown(const struct held_rows *held);
/* To make room, takes the last reading that was not named out of the set. False if there is none. */
bool held_drop_last(const struct held_rows *held, uint32_t *shown);
