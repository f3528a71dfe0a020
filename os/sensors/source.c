#include "os/sensors/source.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/units.h"

struct source *sources_add(struct sources *sources, struct source source)
{
	source.gives &= ~sources->given;
	if (!source.gives) {
		free(source.state);
		return NULL;
	}
	sources->given |= source.gives;
	sources->all[sources->count] = source;
	return &sources->all[sources->count++];
}

struct source *sources_offer(struct sources *sources, struct source source)
{
	int error = (source.gives & ~sources->given) ? sensor_file_check(source.path.text) : 0;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT && error == EACCES; sensor++)
		if (source.gives & SENSOR_BIT(sensor))
			sources->forbidden[sensor] = source.path;
	if (error)
		source.gives = 0;
	return sources_add(sources, source);
}

static enum sensor only_sensor(const struct source *source)
{
	return ffs((int)source->gives) - 1;
}

static int read_value(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	int64_t number;
	int error = sensor_file_number(source->path.text, "", &number);

	/* A limit of 0 is one that is switched off. */
	if (!error && (number || only_sensor(source) != SENSOR_GPU_POWER_LIMIT))
		sensors_set(sensors, only_sensor(source), (double)number * source->scale);
	return error;
}

static int read_energy(struct source *source, int64_t since_ns, struct sensors *sensors)
{
	int64_t microjoules;
	int error = sensor_file_number(source->path.text, "", &microjoules);

	if (error)
		return error;

	double spent = (double)microjoules - (double)source->count;

	source->count = microjoules;
	if (spent < 0)
		spent += (double)source->wraps_at;
	/* Nothing that runs spends no energy, so a counter that stands still is not kept up. */
	if (!since_ns || spent <= 0)
		return EAGAIN;
	sensors_set(sensors, only_sensor(source), spent * 1e-6 / ns_to_s(since_ns));
	return 0;
}

static struct source file_source(enum sensor sensor, const char *folder, const char *name)
{
	return (struct source){
		.gives = *folder ? SENSOR_BIT(sensor) : 0,
		.path = sensor_path("%s/%s", folder, name),
		.asks_gpu = SENSOR_BIT(sensor) & SENSORS_OF_GPU,
	};
}

void sources_offer_value(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                         double scale)
{
	struct source source = file_source(sensor, folder, name);

	source.read = read_value;
	source.scale = scale;
	sources_offer(sources, source);
}

void sources_offer_energy(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                          int64_t wraps_at)
{
	struct source source = file_source(sensor, folder, name);

	source.read = read_energy;
	source.wraps_at = wraps_at;
	sources_offer(sources, source);
}
