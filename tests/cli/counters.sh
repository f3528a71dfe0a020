#!/usr/bin/env bash
# `culprit counters`, on lavapipe and with no display.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

drivers=(/usr/share/vulkan/icd.d/lvp_icd*.json)
VK_ICD_FILENAMES=$(IFS=: && echo "${drivers[*]}")
export VK_ICD_FILENAMES
unset DISPLAY WAYLAND_DISPLAY VK_DRIVER_FILES VK_INSTANCE_LAYERS

test_each_counter_has_its_category_unit_and_description() {
	exits 0 "$culprit" counters
	has stdout llvmpipe
	has stdout "Commands draws count Draw"
	has stdout "Pipeline vertices count Vertices read"
	has stdout "overdraw ratio Runs of a fragment shader"
	has stdout "no hardware counters"
	lacks stdout "cannot be gathered"
}

test_json_lists_the_same() {
	exits 0 "$culprit" counters --json
	json_holds '.[0] | (.gpu | test("llvmpipe")) and .has_hardware_counters == false'
	json_holds '.[0].counters | length == 18 and all(.available and .description != "")'
	json_holds '.[0].counters[] | select(.name == "uploaded_bytes") | .unit == "bytes" and .category == "Commands"'
}

test_a_missing_driver_is_named() {
	exits 1 env VK_ICD_FILENAMES="$PWD/none.json" "$culprit" counters
	has stderr "no Vulkan driver"
	same "$(<stdout)" ""
}

test_a_wrong_call_is_refused() {
	exits 2 "$culprit" counters vertices
	has stderr "'vertices'"
	exits 2 "$culprit" counters --jason
}

run_tests
