/* Numbers as the HUD writes them: never wider than a known pattern, and a dash if they were not measured. */
#pragma once

#include <stdint.h>

#define FIGURE_DASH "–"
/* No number from figure_real or figure_ms is wider; nor from figure_count; nor from figure_memory. */
#define FIGURE_WIDEST "0000"
#define FIGURE_WIDEST_COUNT "000,000"
#define FIGURE_WIDEST_MEMORY "0.00 / 000"
/* Nor from figure_amount, nor any of its units. */
#define FIGURE_WIDEST_AMOUNT "00.0M"
#define FIGURE_WIDEST_UNIT "cycles"

struct figure {
	char number[24];
	const char *unit; /* May be empty. */
};

/* "0.3", "59.9", "144", "9999", "12k" */
struct figure figure_real(double value, const char *unit);
/* As figure_real, with two decimals below 1. Always in ms, for a unit that stays put. */
struct figure figure_ms(double ms);
/* "8.4 ms", "84 ms", "3.2 s": at most three digits. */
struct figure figure_duration(double ms);
/* "3 s", "12 min", "5 h" */
struct figure figure_age(int64_t ns);
/* "1,095", "12.3M" */
struct figure figure_count(uint64_t count);
/* "850 MiB", or with a budget "1.2 / 8.0 GiB" */
struct figure figure_memory(int64_t used_bytes, int64_t budget_bytes);
/* In one of the units of core/input/counters.h: "1,204", "12.3M", "1.5 MiB", "420 µs", "1.85". */
struct figure figure_amount(double value, const char *unit);
/* The widest that figure_amount makes of the unit. */
const char *figure_widest_unit(const char *unit);
