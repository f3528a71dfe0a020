#include "core/input/pressure.h"

#include "base/macros.h"
#include "base/units.h"

void pressure_add(struct pressure *pressure, const struct pressure_sample *sample)
{
	pressure->samples[pressure->added++ % PRESSURE_SAMPLES] = *sample;
}

static int64_t rise_ns(int64_t first_ns, int64_t last_ns)
{
	return first_ns == ABSENT || last_ns == ABSENT ? ABSENT : MAX(last_ns - first_ns, 0);
}

struct pressure_rise pressure_rise_in(const struct pressure *pressure, struct interval stretch)
{
	const struct pressure_sample *first = NULL, *last = NULL;

	for (size_t i = pressure->added - MIN(pressure->added, PRESSURE_SAMPLES); i < pressure->added; i++) {
		const struct pressure_sample *sample = &pressure->samples[i % PRESSURE_SAMPLES];

		if (sample->at_ns >= stretch.start_ns && sample->at_ns <= stretch.end_ns) {
			first = first ? first : sample;
			last = sample;
		}
	}
	if (first == last)
		return (struct pressure_rise){ .waited_ns = ABSENT, .others_ns = ABSENT };
	return (struct pressure_rise){
		.span = { first->at_ns, last->at_ns },
		.waited_ns = rise_ns(first->waited_ns, last->waited_ns),
		.others_ns = rise_ns(first->others_ns, last->others_ns),
	};
}
