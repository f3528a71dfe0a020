/* The machine's batteries, taken together. */
#include <errno.h>

#include "os/sensors/source.h"

/* Skips batteries with the scope "Device", such as those of mice and controllers. */
static bool next_battery(const char *folder, struct sensor_path *battery)
{
	while (sensor_folder_next(folder, "*", battery))
		if (sensor_file_says(battery->text, "type", "Battery") && !sensor_file_says(battery->text, "scope", "Device"))
			return true;
	return false;
}

/* Returns the absolute value, since some drivers report a drain as negative. Returns NAN if it cannot be read. */
static double amount(const char *battery, const char *name)
{
	int64_t number;

	return sensor_file_number(battery, name, &number) == 0 ? fabs((double)number) : NAN;
}

static double drain_w(const char *battery)
{
	double microwatts = amount(battery, "power_now");

	return isnan(microwatts) ? amount(battery, "current_now") * amount(battery, "voltage_now") * 1e-12
	                         : microwatts * 1e-6;
}

static int read_batteries(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	double charge = 0, size = 0, watts = 0;

	for (struct sensor_path battery = { 0 }; next_battery(source->path.text, &battery);) {
		double percent = amount(battery.text, "capacity");

		if (isnan(percent))
			continue;

		double full = fmax(fmax(amount(battery.text, "energy_full"), amount(battery.text, "charge_full")), 1);

		charge += fmin(percent, 100) * full;
		size += full;
		if (sensor_file_says(battery.text, "status", "Discharging"))
			watts += drain_w(battery.text);
	}
	if (size <= 0)
		return ENODATA;
	sensors_set(sensors, SENSOR_BATTERY, charge / size);
	sensors_set(sensors, SENSOR_BATTERY_POWER, watts > 0 ? watts : NAN);
	return 0;
}

void battery_offer(struct sources *sources)
{
	struct sensor_path battery = { 0 };
	struct source source = {
		.gives = SENSOR_BIT(SENSOR_BATTERY) | SENSOR_BIT(SENSOR_BATTERY_POWER),
		.read = read_batteries,
		.path = sensor_path("%s/sys/class/power_supply", sources->root),
	};

	if (next_battery(source.path.text, &battery))
		sources_add(sources, source);
}
