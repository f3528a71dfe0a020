/* MOCK_PCI_BUS: VK_EXT_pci_bus_info, with the address 0000:BUS:00.0. */
#include "tests/mock/abilities.h"

#define THIS mock_pci

static void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
	VkPhysicalDevicePCIBusInfoPropertiesEXT *pci =
		mock_chain_find(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);

	BELOW(GetPhysicalDeviceProperties2, physical, properties);
	if (!pci)
		return;
	pci->pciDomain = pci->pciDevice = pci->pciFunction = 0;
	pci->pciBus = (uint32_t)mock_number("MOCK_PCI_BUS", 0);
}

static const struct mock_hook hooks[] = { HOOK(GetPhysicalDeviceProperties2), { 0 } };

const struct mock_ability mock_pci = {
	.variables = { "MOCK_PCI_BUS" },
	.hooks = hooks,
	.adds = VK_EXT_PCI_BUS_INFO_EXTENSION_NAME,
};
