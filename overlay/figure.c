#include "overlay/figure.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

static struct figure with_decimals(double value, int decimals, const char *suffix, const char *unit)
{
	struct figure figure = { FIGURE_DASH, unit };

	if (isfinite(value) && value >= 0)
		TEXT_PRINT(figure.number, "%.*f%s", decimals, fabs(value), suffix);
	return figure;
}

struct figure figure_real(double value, const char *unit)
{
	if (isfinite(value) && value >= 9999.5)
		return with_decimals(fmin(value / 1000, 999), 0, "k", unit);
	return with_decimals(value, value < 99.95, "", unit);
}

struct figure figure_ms(double ms)
{
	return ms < 0.995 ? with_decimals(ms, 2, "", "ms") : figure_real(ms, "ms");
}

static struct figure short_real(double value, const char *unit)
{
	return with_decimals(value > 999 ? 999 : value, value < 9.95, "", unit);
}

struct figure figure_duration(double ms)
{
	if (ms >= 999.5e3)
		return short_real(ms / 3600e3, "h");
	return ms >= 999.5 ? short_real(ms / 1000, "s") : short_real(ms, "ms");
}

struct figure figure_age(int64_t ns)
{
	double seconds = ns_to_s(ns);

	if (seconds < 60)
		return with_decimals(floor(seconds), 0, "", "s");
	if (seconds < 3600)
		return with_decimals(floor(seconds / 60), 0, "", "min");
	return with_decimals(fmin(floor(seconds / 3600), 999), 0, "", "h");
}

struct figure figure_count(uint64_t count)
{
	struct figure figure = { .unit = "" };
	struct text text = TEXT_ON(figure.number);

	if (count >= 1000000)
		return with_decimals(fmin((double)count / 1e6, 999.9), 1, "M", "");
	text_add_count(&text, count);
	return figure;
}

struct figure figure_memory(int64_t used_bytes, int64_t budget_bytes)
{
	double used_mib = (double)used_bytes / (1 << 20), used_gib = used_mib / 1024;

	if (used_bytes < 0)
		return short_real(NAN, "");
	if (budget_bytes <= 0)
		return used_mib < 999.5 ? short_real(used_mib, "MiB") : short_real(used_gib, "GiB");

	/* With one decimal, a few MiB would be shown as 0.0 GiB. */
	struct figure used =
		used_gib < 0.995 ? with_decimals(used_gib > 0 ? fmax(used_gib, 0.01) : 0, 2, "", "") : short_real(used_gib, "");
	struct figure pair = { .unit = "GiB" };

	TEXT_PRINT(pair.number, "%s / %s", used.number, short_real((double)budget_bytes / (1 << 30), "").number);
	return pair;
}

/* A unit whose prefix changes with the size of the value. `step` is the factor between two names. */
struct unit_scale {
	const char *unit;
	double step;
	const char *names[4], *widest;
};

static const struct unit_scale *find_scale(const char *unit)
{
	static const struct unit_scale scales[] = {
		{ "bytes", 1024, { "B", "KiB", "MiB", "GiB" }, "MiB" },
		{ "bytes/s", 1000, { "B/s", "kB/s", "MB/s", "GB/s" }, "MB/s" },
		{ "ns", 1000, { "ns", "µs", "ms", "s" }, "ms" },
		{ "Hz", 1000, { "Hz", "kHz", "MHz", "GHz" }, "MHz" },
	};

	for (size_t i = 0; i < COUNT_OF(scales); i++)
		if (strcmp(scales[i].unit, unit) == 0)
			return &scales[i];
	return NULL;
}

const char *figure_widest_unit(const char *unit)
{
	const struct unit_scale *scale = find_scale(unit);

	if (scale)
		return scale->widest;
	return strcmp(unit, "count") == 0 || strcmp(unit, "ratio") == 0 ? "" : unit;
}

/* Divides the value by `step` until it has at most three digits. Returns the number of divisions. */
static size_t scale_down(double *value, double step, size_t times_max)
{
	size_t times = 0;

	for (; isfinite(*value) && *value >= 999.5 && times < times_max; times++)
		*value /= step;
	if (isfinite(*value))
		*value = fmin(*value, 999);
	return times;
}

struct figure figure_amount(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	const struct unit_scale *scale = find_scale(unit);
	bool is_count = strcmp(unit, "count") == 0;

	if (is_count && value < 9999.5 && (value >= 9.95 || (value >= 0 && value == floor(value))))
		return figure_count((uint64_t)llround(value));

	size_t times = scale ? scale_down(&value, scale->step, COUNT_OF(scale->names) - 1)
	                     : scale_down(&value, 1000, COUNT_OF(prefixes) - 1);
	bool is_whole = value == 0 || (times == 0 && strcmp(unit, "bytes") == 0 && value >= 1);
	int decimals = is_whole ? 0 : (value < 9.995) + (value < 99.95);

	if (scale)
		return with_decimals(value, decimals, "", scale->names[times]);
	return with_decimals(value, decimals, prefixes[times], figure_widest_unit(unit));
}
