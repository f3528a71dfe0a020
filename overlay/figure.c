#include "overlay/figure.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

static struct figure with_decimals(double value, int decimals, const char *suffix, const char *unit)
{
	struct figure figure = { .unit = unit };
	struct text text = TEXT_ON(figure.number);

	if (isfinite(value) && value >= 0)
		text_format(&text, "%.*f%s", decimals, fabs(value), suffix);
	else
		text_add(&text, FIGURE_DASH);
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

	/* A few MiB would otherwise read as none. */
	struct figure used =
		used_gib < 0.995 ? with_decimals(used_gib > 0 ? fmax(used_gib, 0.01) : 0, 2, "", "") : short_real(used_gib, "");
	struct figure pair = { .unit = "GiB" };
	struct text text = TEXT_ON(pair.number);

	text_format(&text, "%s / %s", used.number, short_real((double)budget_bytes / (1 << 30), "").number);
	return pair;
}
