# From vulkan_core.h, the cases of a switch that gives the size of each structure that may extend a device's request.
function letters(name) {
	gsub(/_/, "", name)
	return toupper(name)
}

$1 ~ /^VK_STRUCTURE_TYPE_/ && $2 == "=" && $3 ~ /^[0-9]+,$/ { type[letters("Vk" substr($1, 19))] = $3 + 0 }

$1 == "typedef" && $2 == "struct" && $3 ~ /^Vk(PhysicalDevice.*Features|Device.*CreateInfo)/ && letters($3) in type {
	printf "case %d:\n\treturn sizeof(%s);\n", type[letters($3)], $3
}
