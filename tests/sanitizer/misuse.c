/* Leads the layer's own code into one fault, which a sanitizer that is in force must report. The argument is `freed`,
 * `misaligned`, `race` or `leak`. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "tests/game/kit/internal.h"

static const VkNegotiateLayerInterface request = {
	.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
	.loaderLayerInterfaceVersion = 2,
};
static PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate;
static atomic_bool has_negotiated;

static void *negotiate_beside(void *shared)
{
	negotiate(shared);
	has_negotiated = true;
	return NULL;
}

/* This program is not instrumented, so the sanitizer sees nothing that orders the two calls. */
static void race(void *shared)
{
	pthread_t other;

	if (pthread_create(&other, NULL, negotiate_beside, shared) != 0)
		kit_exit(EXIT_FAILURE, "cannot start a thread");
	while (!has_negotiated)
		kit_sleep_for(NS_PER_MS);
	negotiate(shared);
	pthread_join(other, NULL);
}

/* The layer leaves its state for such a device behind, since the device's work may still be running. The thread takes
 * its stale pointers with it. */
static void *abandon_device(void *unused)
{
	vkDestroyInstance(kit_gpu_create(&(struct kit_gpu_options){ .name = "misuse", .api_minor = 1 })->instance, NULL);
	return unused;
}

int main(int argc, char **argv)
{
	const char *fault = argc == 2 ? argv[1] : "";
	struct kit_gpu *gpu = kit_gpu_create(&(struct kit_gpu_options){ .name = "misuse", .api_minor = 1 });
	void *layer = dlopen("libVkLayer_culprit.so", RTLD_NOW | RTLD_NOLOAD);
	char *volatile room = malloc(sizeof(request) + 1);
	pthread_t other;

	if (!layer || !room)
		kit_exit(EXIT_FAILURE, "the layer is not loaded, or there is no memory");
	negotiate = (PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(layer, "vkNegotiateLoaderLayerInterfaceVersion");
	memcpy(room, &request, sizeof(request));
	if (strcmp(fault, "misaligned") == 0)
		negotiate(memcpy(room + 1, &request, sizeof(request)));
	if (strcmp(fault, "race") == 0)
		race(room);
	if (strcmp(fault, "leak") == 0 && pthread_create(&other, NULL, abandon_device, NULL) == 0)
		pthread_join(other, NULL);
	free(room);
	if (strcmp(fault, "freed") == 0)
		negotiate((void *)room); /* NOLINT(clang-analyzer-unix.Malloc) */
	kit_gpu_destroy(gpu);
	return EXIT_SUCCESS;
}
