#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/commands/command.h"
#include "cli/text/text_page.h"
#include "counters/catalogue.h"
#include "recording/read/decode.h"

#define GPUS_MAX 32
#define FAMILIES_MAX 16
#define NAME_COLUMNS_MAX 36

/* Counters are keyed by category and name, so that a counter of several queue families is listed once. */
static void add_counter(json_t *categories, const struct counter *counter, bool can_be_gathered)
{
	if (!json_object_get(categories, counter->category))
		json_object_set_new(categories, counter->category, json_object());
	json_object_set_new(json_object_get(categories, counter->category), counter->name,
	                    json_pack("{s:s, s:s, s:s, s:s, s:b}", "name", counter->name, "category", counter->category,
	                              "unit", counter->unit, "description", counter->description, "available",
	                              can_be_gathered));
}

static bool offers_hardware_counters(VkPhysicalDevice gpu)
{
	VkPhysicalDevicePerformanceQueryFeaturesKHR counters = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
	};
	VkPhysicalDeviceFeatures2 features = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &counters };
	uint32_t count = 0;

	vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, NULL);

	VkExtensionProperties *extensions = calloc(count + 1, sizeof(*extensions));

	if (!extensions || vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, extensions) < 0)
		count = 0;
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(extensions[i].extensionName, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) == 0)
			vkGetPhysicalDeviceFeatures2(gpu, &features);
	free(extensions);
	return counters.performanceCounterQueryPools;
}

/* Returns true if the GPU has any hardware counters. */
static bool add_hardware(json_t *categories, VkInstance instance, VkPhysicalDevice gpu)
{
	PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
		(PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)vkGetInstanceProcAddr(
			instance, "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR");
	VkQueueFamilyProperties families[FAMILIES_MAX];
	uint32_t family_count = FAMILIES_MAX;
	bool has_any = false;

	if (!enumerate || !offers_hardware_counters(gpu))
		return false;
	vkGetPhysicalDeviceQueueFamilyProperties(gpu, &family_count, families);
	for (uint32_t family = 0; family < family_count; family++) {
		if (!(families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
			continue;

		struct catalogue catalogue = catalogue_read(enumerate, gpu, family);

		for (uint32_t i = 0; i < catalogue.count; i++) {
			const struct hardware_counter *at = &catalogue.at[i];
			struct counter counter = {
				.name = at->name,
				.category = at->category,
				.description = at->description,
				.unit = at->unit,
			};

			add_counter(categories, &counter, at->has_command_scope);
			has_any = true;
		}
		free(catalogue.at);
	}
	return has_any;
}

static json_t *describe_gpu(VkInstance instance, VkPhysicalDevice gpu)
{
	struct own_counter own[GPU_READINGS_MAX];
	size_t own_count = catalogue_list_own(own);
	json_t *categories = json_object(), *counters = json_array();
	VkPhysicalDeviceProperties properties;
	VkPhysicalDeviceFeatures features;
	char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];

	vkGetPhysicalDeviceProperties(gpu, &properties);
	vkGetPhysicalDeviceFeatures(gpu, &features);
	TEXT_COPY_PLAIN(name, properties.deviceName);
	for (size_t i = 0; i < own_count; i++)
		add_counter(categories, own[i].counter, !own[i].statistics || features.pipelineStatisticsQuery);

	bool has_hardware = add_hardware(categories, instance, gpu);

	for (void *category = json_object_iter(categories); category;
	     category = json_object_iter_next(categories, category)) {
		json_t *members = json_object_iter_value(category);

		for (void *member = json_object_iter(members); member; member = json_object_iter_next(members, member))
			json_array_append(counters, json_object_iter_value(member));
	}
	json_decref(categories);
	return json_pack("{s:s, s:b, s:o}", "gpu", name, "has_hardware_counters", has_hardware, "counters", counters);
}

/* Logs the reason and returns NULL if there is no GPU. */
static json_t *describe_gpus(void)
{
	VkApplicationInfo app = {
		.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
		.pApplicationName = "culprit",
		.apiVersion = VK_API_VERSION_1_1,
	};
	VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app };
	VkInstance instance = VK_NULL_HANDLE;
	VkResult result = vkCreateInstance(&info, NULL, &instance);
	VkPhysicalDevice handles[GPUS_MAX];
	uint32_t count = GPUS_MAX;

	if (result != VK_SUCCESS) {
		if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
			log_problem("there is no Vulkan driver; install the one for this GPU, or check VK_ICD_FILENAMES");
		else
			log_problem("Vulkan did not start (error %d); VK_LOADER_DEBUG=error,warn tells why", result);
		return NULL;
	}
	if (vkEnumeratePhysicalDevices(instance, &count, handles) < 0)
		count = 0;

	json_t *gpus = count ? json_array() : NULL;

	if (!count)
		log_problem("no Vulkan driver has found a GPU; install the one for this GPU, or check VK_ICD_FILENAMES");
	for (uint32_t i = 0; i < count; i++)
		json_array_append_new(gpus, describe_gpu(instance, handles[i]));
	vkDestroyInstance(instance, NULL);
	return gpus;
}

static void print_gpu(const struct page *page, const json_t *gpu)
{
	const json_t *counters = json_object_get(gpu, "counters");
	const char *category = "";
	int name_columns = 0;

	page_title(page, decode_string(gpu, "gpu"));
	for (size_t i = 0; i < json_array_size(counters); i++) {
		int columns = page_columns(decode_string(json_array_get(counters, i), "name"));

		name_columns = MAX(name_columns, MIN(columns, NAME_COLUMNS_MAX));
	}
	for (size_t i = 0; i < json_array_size(counters); i++) {
		const json_t *counter = json_array_get(counters, i);
		char label[2 * COUNTER_NAME_BYTES];
		bool is_available = json_is_true(json_object_get(counter, "available"));

		if (strcmp(category, decode_string(counter, "category")) != 0) {
			category = decode_string(counter, "category");
			page_heading(page, category);
		}
		TEXT_PRINT(label, "%-*s  %s", name_columns, decode_string(counter, "name"), decode_string(counter, "unit"));
		page_item(
			page, 2, label, MAX(name_columns + (int)sizeof("  bytes/s"), page_columns(label) + 1),
			FORMATTED("%s%s", decode_string(counter, "description"), is_available ? "" : " (cannot be gathered)"));
	}
	if (!json_is_true(json_object_get(gpu, "has_hardware_counters")))
		fputs("\nThis driver offers no hardware counters (VK_KHR_performance_query).\n", page->stream);
}

static int run(int argc, char **argv)
{
	bool as_json = false;

	command_parse(&command_counters, argc, argv, &as_json);

	json_t *gpus = describe_gpus();
	struct page page = page_on(stdout);

	if (!gpus)
		return STATUS_FAILED;
	if (as_json) {
		json_dumpf(gpus, stdout, JSON_COMPACT);
		putchar('\n');
	} else {
		for (size_t i = 0; i < json_array_size(gpus); i++) {
			print_gpu(&page, json_array_get(gpus, i));
			putchar('\n');
		}
		page_paragraph(&page, 0, "To gather some: culprit run -o counters=vertices+overdraw -- GAME");
	}
	json_decref(gpus);
	return STATUS_DONE;
}

static const struct flag flags[] = {
	{ "json", NULL, "Print an array with an object for each GPU", .take = flag_set },
	{ 0 },
};

const struct command command_counters = {
	.name = "counters",
	.usage = "[--json]",
	.summary = "List the counters of each GPU",
	.description = { "Lists each GPU's counters by category, with their units. The option `counters` takes these "
	                 "names, joined by +, in any case; `statistics` stands for all under Pipeline and Derived." },
	.groups = { { .flags = flags } },
	.run = run,
};
