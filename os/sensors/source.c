#include "os/sensors/source.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/units.h"

void sources_add(struct sources *sources, struct source source)
{
	source.gives &= ~sources->given;
	sources->given |= source.gives;
	if (source.gives)
		sources->all[sources->count++] = source;
	else
		free(source.state);
}

void sources_offer(struct sources *sources, struct source source)
{
	int error = (source.gives & ~sources->given) ? sensor_file_check(source.path.text) : 0;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT && error == EACCES; sensor++)
		if (source.gives & SENSOR_BIT(sensor))
			sources->forbidden[sensor] = source.path;
	if (error)
		source.gives = 0;
	sources_add(sources, source);
}

static enum sensor only_sensor(const struct source *source)
{
	return ffs((int)source->gives) - 1;
}

static int read_value(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	int64_t number;
	int error = sensor_file_number(source->path.text, "", &number);

	/* A power limit of 0 means that there is no limit. */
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
	/* Running hardware always uses energy, so a counter that has not advanced is not being updated. */
	if (!since_ns || spent <= 0)
		return EAGAIN;
	sensors_set(sensors, only_sensor(source), spent * 1e-6 / ns_to_s(since_ns));
	return 0;
}

static void offer_file(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                       struct source source)
{
	source.gives = *folder ? SENSOR_BIT(sensor) : 0;
	source.path = sensor_path("%s/%s", folder, name);
	source.asks_gpu = SENSOR_BIT(sensor) & SENSORS_OF_GPU;
	sources_offer(sources, source);
}

void sources_offer_value(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                         double scale)
{
	offer_file(sources, sensor, folder, name, (struct source){ .read = read_value, .scale = scale });
}

void sources_offer_energy(struct sources *sources, enum sensor sensor, const char *folder, const char *name,
                          int64_t wraps_at)
{
	offer_file(sources, sensor, folder, name, (struct source){ .read = read_energy, .wraps_at = wraps_at });
}
