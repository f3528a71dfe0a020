# shellcheck shell=bash disable=SC2016 # The dollars in single quotes are jq's and awk's.
# Sensors from a made-up /sys, through the layer, into the recording. tests/unit/os/ has each driver.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit
view=160x120
gpu=root/sys/bus/pci/devices/0000:03:00.0

# make_gpu DRIVER: makes a GPU in the made-up /sys. The rest of the made-up machine has only /proc.
make_gpu() {
	mkdir -p "$gpu/hwmon/hwmon4"
	ln -s "$1" "$gpu/driver"
	ln -s /proc root/proc
	environment+=("CULPRIT_SENSORS_ROOT=$scratch/root")
	use_mock pci_bus=3
}

make_nvidia_gpu() {
	make_gpu nvidia
	environment+=("LD_LIBRARY_PATH=$build_dir/tests/nvml${TEST_VULKAN_PREFIX:+:$TEST_VULKAN_PREFIX/lib}")
}

has_thread() {
	[[ $(culprit_threads) == *culprit-sensors* ]]
}

lacks_thread() {
	! has_thread
}

# column NAME: prints the distinct cells of that column of frames.csv.
column() {
	awk -F, -v name="$1" 'NR == 3 { for (at = NF; at && $at != name; at--); } NR > 3 { print $at }' \
		"$(recording)/frames.csv" | sort -u | jq -Rsc 'split("\n")[:-1]'
}

test_a_hot_card_over_its_budget_is_recorded_and_named_in_a_stutter() {
	make_gpu amdgpu
	echo 97 >"$gpu/gpu_busy_percent"
	echo 91000 >"$gpu/hwmon/hwmon4/temp1_input"
	# gpu_metrics version 1.3, with the first bit for thermal throttling set.
	{ printf '\x78\0\1\3' && head -c 112 /dev/zero && printf '\1\0\0\0'; } >"$gpu/gpu_metrics"
	use_mock budget_mib=4096 used_mib=5120
	options record,mode=off,slow_ms=100
	play --presents 100 --pace 10 --stall pipeline:90:200
	expect "the signs in the detail" 'slow_frame(90).detail |
		contains("throttling (heat), and VRAM was over budget") or error'
	expect "the summary to have what was read, and no more" 'run_summary | (.sensors.gpu_temp.peak | equals(91)) and
		.sensors.ram_used.mean > 0 and (.sensors | has("gpu_power") | not) and .throttling.reasons.heat > 0'
	expect_of "[$(column gpu_load), $(column gpu_throttle), $(column gpu_power)]" "columns full or empty from the top" \
		'equals([["97"], ["4"], [""]])'
	expect_of "$("$culprit" report --json "$(recording)/frames.csv")" "the log to tell the same" \
		'(.sensors.gpu_temp.mean | equals(91)) and .throttling.reasons.heat > 0'
}

test_nvml_is_loaded_only_once_a_sensor_is_wanted() {
	make_nvidia_gpu
	view=640x480
	start
	wait_presents 30
	! has_thread || fail "sensors are read, though none is shown"
	! grep -q libnvidia-ml "/proc/$pid/maps" || fail "NVML is loaded, though no sensor is shown"
	"$culprit" ctl --pid "$pid" set rows=sensors
	wait_for "the sensors' thread" has_thread
	wait_for "a reading" grep -q gpu_temp "$(recording)/recovered.json"
	"$culprit" ctl --pid "$pid" mode off
	wait_for "the sensors' thread to end" lacks_thread
	finish
	expect "NVML's figures, without its throttling" 'run_summary | (.sensors.gpu_load.peak | equals(88)) and
		(has("throttling") | not)'
}

test_an_exit_waits_for_nvml_to_start() {
	make_nvidia_gpu
	environment+=(NVML_STUB_STARTS_SLOWLY=1)
	options record,mode=off
	start
	wait_for "NVML to be loaded" grep -q libnvidia-ml "/proc/$pid/maps"
	finish
}

test_a_read_that_hangs_costs_only_the_gpus_sensors() {
	make_gpu amdgpu
	mkfifo "$gpu/gpu_busy_percent"
	options record,mode=off
	start
	wait_for "a reading of the rest" grep -q ram_used "$(recording)/recovered.json"
	finish "the GPU's sensors are off: a read has hung"
	expect_all_frames_counted
}
