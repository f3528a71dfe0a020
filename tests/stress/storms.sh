# shellcheck shell=bash
# Ordinary things, done far too often.
# shellcheck source=tests/stress/unruly.sh
source "$(dirname "$0")/unruly.sh"

# run_storm ACT COUNT CHECK: CHECK follows each run under Culprit. Memory is measured without the validation layer,
# whose older versions never free some state of each swapchain and query.
run_storm() {
	local bare kept_bytes

	validate no
	use bare
	perform "$1" "$2"
	bare=$(growth)
	expect_flat "$2 $1" "$bare" 0
	for features in $(sized everything 'defaults everything'); do
		use "$features"
		begin_act "$1" "$2"
		await_act
		expect_hud
		ctl capture >/dev/null
		end_game
		# The observations in memory fill for half a minute, which may outlast the storm. The capture shows their size.
		kept_bytes=$(wc -c <"$(recording)/captures/1/observations.bin")
		expect_flat "$2 $1" "$bare" $(($(sized 8192 2048) + kept_bytes / 1024))
		$3
	done
	validate yes
	# The older validation layer's checks across submits get slower with each swapchain.
	if [[ -n ${TEST_FULL:-} ]] && has_old_validation; then
		environment+=(VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
	fi
	for features in defaults everything; do
		use $features
		perform "$1" "$(sized $(($2 / 2)) "$2")"
		$3
	done
}

test_swapchain_rebuilds_leave_nothing_behind() {
	run_storm rebuilds "$(sized 60 1000)" expect_no_frame_lost
}

test_instances_and_devices_leave_nothing_behind() {
	run_storm rounds "$(sized 8 100)" expect_no_frame_lost
}

# On a busy machine the thread waits for a processor for longer than it compiles.
expect_stall_named() {
	expect "the stall on a new thread to be named" "slow_frame($(<stall))"' | (.parts.pipeline > 0 or error(tojson)) and
		(.cause == "preempted" or (blames("pipeline") and (.thread | equals("latecomer"))))'
}

# Half of the threads call Vulkan, which is more threads than Culprit has room for at once.
test_threads_leave_nothing_behind() {
	run_storm threads "$(sized 2400 20000)" expect_stall_named
}

test_windows_smaller_than_the_hud() {
	local count

	count=$(sized 12 120)
	for features in defaults everything; do
		use $features
		perform sizes "$count"
		expect_no_frame_lost
	done
	figure "$count sizes from 1x1 up"
}

test_a_minimised_window() {
	local count

	count=$(sized 12 120)
	use_mock screen "minimised=$scratch/minimised"
	for features in defaults everything; do
		use $features
		perform sizes "$count" minimises
	done
	figure "$((count / 3)) times with no size"
}

test_mode_changes() {
	local count change modes=(off fps full)

	count=$(sized 40 500)
	for features in defaults everything; do
		use $features
		begin_act plain 0
		for ((change = 1; change <= count; change++)); do
			hud=${modes[RANDOM % 3]}
			ctl mode "$hud"
			# Some mode changes come before the painter has drawn the last one, and some after.
			read -r -t "0.0$((RANDOM % 2))1" <>silence || true
			((change % 10)) || wait_for_hud "$hud"
		done
		end_game
		expect_no_frame_lost
	done
	figure "$count mode changes"
}

# crowd_windows [WORD]
crowd_windows() {
	local count

	count=$(sized 60 600)
	for features in defaults everything; do
		use $features
		perform windows "$count" "$@"
		expect "frames to be counted" 'run_summary.frames > 0'
	done
	figure "5 threads, 4 of which presented $count frames each"
}

# The checks of synchronization crash on this, or find hazards, without Culprit too.
test_threads_present_on_one_device() {
	if has_old_validation; then
		environment+=(VK_LAYER_ENABLES=)
	else
		environment+=(VK_KHRONOS_VALIDATION_VALIDATE_SYNC=false)
	fi
	crowd_windows
}

test_threads_present_on_several_devices() {
	crowd_windows devices
}
