#include <stdio.h>
#include <string.h>

#include "cli/doctor/checks.h"
#include "cli/doctor/verdict.h"
#include "cli/text/phrase.h"
#include "cli/text/shell.h"
#include "os/sensors/sensor_probe.h"

/* Adds the labels of all sensors that work, or that fail for the same reason, as `like` does. Returns their bit set. */
static uint32_t list_same_state(const struct sensor_account *accounts, enum sensor like, struct text *labels)
{
	uint32_t listed = 0;

	for (enum sensor sensor = like; sensor < SENSOR_COUNT; sensor++) {
		if (accounts[sensor].works != accounts[like].works ||
		    (!accounts[like].works && strcmp(accounts[sensor].text, accounts[like].text) != 0))
			continue;
		text_format(labels, "%s%s", listed ? ", " : "", sensor_kinds[sensor].label);
		listed |= SENSOR_BIT(sensor);
	}
	if (listed == SENSORS_OF_GPU) {
		*labels = text_on(labels->data, labels->capacity);
		text_add(labels, "All of the GPU's");
	}
	return listed;
}

/* Suggests a fix if the reason names a file, a kernel module or a library. */
static void print_absent(const char *labels, const char *account)
{
	const char *module = strstr(account, "load the module intel_");
	char name[SENSOR_ACCOUNT_BYTES];

	verdict_print(VERDICT_NOTE, "Sensors", "%s: %s.", labels, account);
	if (sscanf(account, "only root may read %199[^;]", name) == 1)
		verdict_print_fix("sudo chmod a+r %s    # until the next boot", shell_word(name).text);
	else if (module)
		verdict_print_fix("sudo modprobe %s", strrchr(module, ' ') + 1);
	else if (strstr(account, "coretemp in hwmon"))
		verdict_print_fix("sudo modprobe k10temp; sudo modprobe coretemp    # for AMD; for Intel");
	else if (strstr(account, "libnvidia-ml.so.1 cannot"))
		verdict_print_install(PACKAGE_NVML, false);
}

void check_sensors(const struct trial *native)
{
	struct sensor_account accounts[SENSOR_COUNT];
	const struct gpu_address gpu = { .has_pci = native->has_pci,
		                             .domain = native->pci[0],
		                             .bus = native->pci[1],
		                             .device = native->pci[2],
		                             .function = native->pci[3] };
	uint32_t printed = 0;

	sensors_probe(&gpu, accounts);
	for (int working = 1; working >= 0; working--) {
		for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
			struct text labels = EMPTY_TEXT(PARAGRAPH_BYTES);

			if (accounts[sensor].works != working || printed & SENSOR_BIT(sensor))
				continue;
			printed |= list_same_state(accounts, sensor, &labels);
			if (working)
				verdict_print(VERDICT_OK, "Sensors", "%s.", labels.data);
			else
				print_absent(labels.data, accounts[sensor].text);
		}
	}
}
