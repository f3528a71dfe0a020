#include "os/sensors/sensor_probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "os/sensors/sensor_reader_private.h"

#define BETWEEN_READS_NS (200 * NS_PER_MS)

static const char *explain_missing(enum sensor sensor)
{
	switch (sensor) {
	case SENSOR_CPU_TEMP:
		return "there is no k10temp, zenpower or coretemp in hwmon; load the module for this processor";
	case SENSOR_CPU_POWER:
		return "there is no RAPL, zenergy or zenpower; load the module intel_rapl_msr";
	case SENSOR_CPU_CLOCK:
		return "there is no cpufreq driver, as in most virtual machines";
	case SENSOR_BATTERY:
	case SENSOR_BATTERY_POWER:
		return "there is no battery";
	default:
		return "/proc is not mounted";
	}
}

static void explain_no_source(const struct sensor_reader *reader, enum sensor sensor, struct text *text)
{
	const struct sources *sources = &reader->sources;

	if (sources->forbidden[sensor].text[0])
		text_format(text, "only root may read %s; a udev rule can run chmod a+r on it",
		            sources->forbidden[sensor].text);
	else if (!(SENSOR_BIT(sensor) & SENSORS_OF_GPU))
		text_add(text, explain_missing(sensor));
	else if (!reader->address.has_pci && !reader->address.has_node)
		text_add(text, "the Vulkan driver tells no PCI address and no DRM node");
	else if (!sources->gpu.text[0])
		text_add(text, "/sys has no such device; a container must share /sys");
	else if (reader->gpu_is_asleep)
		text_add(text, "the GPU is asleep, and is left so; try again while a game runs on it");
	else
		text_format(text, "the %s driver does not tell it for this GPU", sources->driver.text);
}

static void explain_no_value(const struct source *source, enum sensor sensor, struct text *text)
{
	char buffer[128];

	if (source->error == ELIBACC)
		text_add(text, "libnvidia-ml.so.1 cannot be loaded, or does not start; install the one of this NVIDIA driver");
	else if (source->error == ENOSYS)
		text_format(text, "this GPU or driver has no %s", source->path.text);
	else if (source->error && source->error != EAGAIN)
		text_format(text, "%s fails: %s", source->path.text, strerror_r(source->error, buffer, sizeof(buffer)));
	else if (sensor == SENSOR_SWAP_USED)
		text_add(text, "there is no swap");
	else if (sensor == SENSOR_BATTERY_POWER)
		text_add(text, "the battery is not discharging");
	else
		text_format(text, "%s gives no value that makes sense", source->path.text);
}

static void describe_sensor(const struct sensor_reader *reader, const struct sensors *sensors, enum sensor sensor,
                            struct sensor_account *account)
{
	char buffer[2 * SENSOR_ACCOUNT_BYTES];
	struct text text = TEXT_ON(buffer);
	const struct source *source = NULL;

	for (size_t i = 0; i < reader->sources.count; i++)
		if (reader->sources.all[i].gives & SENSOR_BIT(sensor))
			source = &reader->sources.all[i];
	account->value = source && source->is_of_game ? NAN : sensors_get(sensors, sensor);
	account->works = source && (source->is_of_game || !isnan(account->value));
	if (!source)
		explain_no_source(reader, sensor, &text);
	else if (!account->works)
		explain_no_value(source, sensor, &text);
	else
		text_add(&text, source->path.text);
	if (source && source->is_of_game)
		text_add(&text, source->asks_gpu ? " of the game, if the driver fills it in" : " of the game");
	if (account->works && sensor == SENSOR_GPU_THROTTLE && reader->sources.nvml)
		text_add(&text, ", with the option nvidia_throttle");
	if (source && source->was_reported)
		text_add(&text, "; it is slow, so it will be read seldom");
	TEXT_COPY_PLAIN(account->text, buffer);
}

void sensors_probe(const struct gpu_address *gpu, struct sensor_account accounts[SENSOR_COUNT])
{
	const char *root = secure_getenv(SENSORS_ROOT_VARIABLE);
	struct sensor_activity activity = { 0 };
	struct sensor_reader *reader = sensor_reader_create(root ? root : "", gpu, &activity);
	struct sensor_reading reading;

	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
		accounts[sensor] = (struct sensor_account){ .value = NAN, .text = "out of memory" };
	if (!reader)
		return;
	sensor_reader_read(reader, SENSORS_ALL, clock_now_ns, &reading, TEXT_DISCARDED);
	nanosleep(&(struct timespec){ .tv_nsec = BETWEEN_READS_NS }, NULL);
	sensor_reader_read(reader, SENSORS_ALL, clock_now_ns, &reading, TEXT_DISCARDED);
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
		describe_sensor(reader, &reading.sensors, sensor, &accounts[sensor]);
	sensor_reader_destroy(reader);
}
