# shellcheck shell=bash
# The validation layer, below Culprit, finds no fault with it. `finish` and `play` make that check in every test.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

# Culprit sets its HUD up in the background, so a run counts only once the HUD has been seen.
watch_mode() {
	local mode=$1 gpu_timing

	for gpu_timing in on off; do
		options "mode=$mode,gpu_timing=$gpu_timing"
		start --rebuild-every 25 --gpu 1
		view=624x464 wait_for_hud "$mode"
		wait_presents 55
		view=624x464 wait_for_hud "$mode"
		finish
		expect_all_frames_counted
		expect "GPU times only with gpu_timing" "run_summary | has(\"gpu_ms\") | equals(\"$gpu_timing\" == \"on\")"
	done
}

# watch_game GAME_OPTION...: watches the game with every feature on.
watch_game() {
	options mode=full,gpu_timing=on
	start "$@"
	wait_for_hud full
	wait_presents 40
	finish
	expect "GPU times" 'run_summary.gpu_ms > 0'
}

watch_api() {
	play --api "$1" --presents 2
	watch_game --api "$@" --read-only
	expect_all_frames_counted
}

test_hears_a_deliberate_error_below_the_layer() {
	launch_game --presents 5 --hazard
	reap
	grep -q SYNC-HAZARD-WRITE-AFTER-WRITE out || fail "synchronization validation missed the hazard"
	: >out
	expect_clean_end
}

test_off_mode_through_rebuilds() {
	watch_mode off
}

test_fps_mode_through_rebuilds() {
	watch_mode fps
}

test_full_mode_through_rebuilds() {
	watch_mode full
}

test_a_rebuild_in_every_frame() {
	options mode=full
	play --presents 100 --rebuild-every 1 --srgb
	expect_all_frames_counted
}

test_an_unpaced_game() {
	watch_game --pace 0
	expect_all_frames_counted
}

test_vulkan_1_0() {
	watch_api 1.0
}

test_vulkan_1_1_with_submit2_by_extension() {
	watch_api 1.1 --submit2
}

test_vulkan_1_2() {
	watch_api 1.2
}

test_vulkan_1_3_with_submit2() {
	watch_api 1.3 --submit2
}

test_vulkan_1_4() {
	watch_api 1.4 --submit2
}

test_several_and_empty_batches() {
	watch_game --batches 4 --empty-batches --gpu 2 --timestamps
	watch_game --batches 4 --empty-batches --gpu 2 --timestamps --api 1.3 --submit2
}

test_two_windows_presented_in_turn() {
	watch_game --windows 2
	expect "the frames of one window, not of both" "run_summary | all_frames | near($(presents); 5)"
}

test_two_windows_in_one_present() {
	watch_game --windows 2 --joint-present --read-only
	expect_all_frames_counted
}

test_instances_and_devices_at_once() {
	watch_game --instances 2 --devices 2
	expect "the frames of one window, not of all" "run_summary | all_frames | near($(presents); 20)"
}

test_instances_in_turn() {
	options mode=full
	launch_game --rounds 3 --presents 100 --pace 10
	wait_for "the last round" has_presented 203
	wait_for_hud full
	reap
	expect_clean_end
	expect_all_frames_counted
}

test_submits_and_allocations_from_several_threads() {
	watch_game --threads 4
	expect_all_frames_counted
}
