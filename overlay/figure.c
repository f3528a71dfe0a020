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

struct figure figure_duration(double ms)
{
	return ms >= 999.5 ? figure_real(ms / 1000, "s") : with_decimals(ms, ms < 9.95, "", "ms");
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
	if (used_bytes < 0)
		return with_decimals(NAN, 0, "", "");

	double used_mib = (double)used_bytes / (1 << 20), budget_gib = (double)budget_bytes / (1 << 30);
	bool small = used_mib < 999.5;
	struct figure figure =
		small ? with_decimals(used_mib, used_mib < 9.95, "", "MiB") : figure_real(used_mib / 1024, "GiB");

	if (budget_bytes <= 0)
		return figure;

	struct figure pair = { .unit = "GiB" };
	struct text text = TEXT_ON(pair.number);

	/* A few MiB would otherwise read as none. */
	text_format(&text, "%s / %s", small ? with_decimals(used_mib / 1024, 2, "", "").number : figure.number,
	            figure_real(budget_gib, "").number);
	return pair;
}
