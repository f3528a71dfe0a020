#include "cli/doctor/trial.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "base/text.h"

#define GPUS_MAX 32
#define LAYER_ENTRY "vkNegotiateLoaderLayerInterfaceVersion"
#define FIND(instance, name) ((PFN_##name)find(instance, #name))

static bool can_load(const char *library)
{
	return dlopen(library, RTLD_NOW | RTLD_LOCAL) != NULL;
}

static void record_gpus(struct trial *trial, PFN_vkGetInstanceProcAddr find, VkInstance instance)
{
	VkPhysicalDevice gpus[GPUS_MAX];
	uint32_t count = GPUS_MAX;
	bool has_discrete = false;

	if (FIND(instance, vkEnumeratePhysicalDevices)(instance, &count, gpus) < 0)
		return;
	trial->gpu_count = count;
	for (uint32_t i = 0; i < count; i++) {
		/* A driver without the extension leaves this structure unchanged. */
		VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
			.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT,
			.pciDomain = UINT32_MAX,
		};
		VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &pci };

		FIND(instance, vkGetPhysicalDeviceProperties2)(gpus[i], &all);

		bool is_discrete = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;

		trial->software_gpu_count += all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
		if (has_discrete || (i > 0 && !is_discrete))
			continue;
		has_discrete = is_discrete;
		TEXT_COPY_PLAIN(trial->gpu, all.properties.deviceName);
		trial->has_pci = pci.pciDomain != UINT32_MAX;
		memcpy(trial->pci, (uint32_t[]){ pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction },
		       sizeof(trial->pci));
	}
}

static void record_layer(struct trial *trial, const char *expected)
{
	/* dlopen matches a loaded library by its soname, whatever its file is called. */
	void *library = dlopen("libVkLayer_culprit.so", RTLD_NOW | RTLD_NOLOAD);
	struct link_map *map;

	if (library && dlsym(library, LAYER_ENTRY) && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) {
		TEXT_PRINT(trial->layer, "%s", map->l_name);
	} else if (*expected && (!(library = dlopen(expected, RTLD_NOW | RTLD_LOCAL)) || !dlsym(library, LAYER_ENTRY))) {
		const char *error = dlerror();

		TEXT_COPY_PLAIN(trial->refusal, error ? error : "");
	}
}

static void start_vulkan(struct trial *trial)
{
	const VkApplicationInfo app = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1 };
	const VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app };
	void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
	PFN_vkGetInstanceProcAddr find = loader ? (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr") : NULL;
	PFN_vkEnumerateInstanceVersion get_version = find ? FIND(NULL, vkEnumerateInstanceVersion) : NULL;
	VkInstance instance;

	trial->has_loader = get_version != NULL;
	if (!get_version)
		return;
	get_version(&trial->loader_version);
	trial->instance_result = FIND(NULL, vkCreateInstance)(&info, NULL, &instance);
	if (trial->instance_result == VK_SUCCESS)
		record_gpus(trial, find, instance);
}

int trial_report(const char *expected_layer)
{
	static struct trial trial;
	int output = dup(STDOUT_FILENO);

	/* Drivers and other layers may print to stdout, which would corrupt the result. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	start_vulkan(&trial);
	record_layer(&trial, expected_layer);
	trial.has_wayland = can_load("libwayland-client.so.0");
	trial.has_xkbcommon = can_load("libxkbcommon.so.0");
	trial.has_libdw = can_load("libdw.so.1");
	return write(output, &trial, sizeof(trial)) != (ssize_t)sizeof(trial);
}
