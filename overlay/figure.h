/* Formats numbers for the HUD. A number is never wider than its pattern below. One that was not measured is a dash. */
#pragma once

#include <stdint.h>

#define FIGURE_DASH "–"
/* The widest numbers from figure_real and figure_ms, from figure_count, and from figure_memory. */
#define FIGURE_WIDEST "0000"
#define FIGURE_WIDEST_COUNT "000,000"
#define FIGURE_WIDEST_MEMORY "0.00 / 000"
/* The widest number and the widest unit from figure_amount. */
#define FIGURE_WIDEST_AMOUNT "00.0M"
#define FIGURE_WIDEST_UNIT "cycles"

struct figure {
	char number[24];
	const char *unit; /* May be empty. */
};

/* "0.3", "59.9", "144", "9999", "12k" */
struct figure figure_real(double value, const char *unit);
/* Like figure_real, with two decimals below 1. The unit is always ms, so that it does not move on the screen. */
struct figure figure_ms(double ms);
/* "8.4 ms", "84 ms", "3.2 s": at most three digits. */
struct figure figure_duration(double ms);
/* "3 s", "12 min", "5 h" */
struct figure figure_age(int64_t ns);
/* "1,095", "12.3M" */
struct figure figure_count(uint64_t count);
/* "850 MiB", or with a budget "1.2 / 8.0 GiB" */
struct figure figure_memory(int64_t used_bytes, int64_t budget_bytes);
/* `unit` is that of a struct counter. Examples: "1,204", "12.3M", "1.5 MiB", "420 µs", "1.85". */
struct figure figure_amount(double value, const char *unit);
/* Returns the widest spelling that figure_amount gives this unit. */
const char *figure_widest_unit(const char *unit);
