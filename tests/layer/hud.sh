# shellcheck shell=bash
# What reaches the screen, and how the options steer it.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

test_off_leaves_every_pixel_alone() {
	options mode=off,gpu_timing=on
	start --stall cpu:40:100
	wait_for_hud off
	expect_hud_stays off
	finish
}

test_off_adds_no_submit() {
	local seen

	environment+=("VK_INSTANCE_LAYERS=$VALIDATION_LAYER:VK_LAYER_TEST_spy")
	options mode=off
	play --presents 101 --pace 5
	seen=$(sed -n 's/^spy: //p' err)
	expect_of "$seen" "only the game's own work" 'equals({presents: 101, submits: 100, command_buffers: 100})'

	options mode=fps
	start
	wait_for_hud fps
	finish
	seen=$(sed -n 's/^spy: //p' err)
	expect_of "$seen" "the spy to see the HUD's work" '.command_buffers >= .presents'
}

test_a_slow_frame_adds_a_line_for_a_while() {
	local height

	options slow_ms=900
	start --stall cpu:200:1000
	wait_for_hud fps
	height=$(screen | jq .height)
	wait_for "a second line" screen_is ".height > $height * 1.4"
	wait_for "the second line to go" screen_is ".height == $height"
	finish
}

# read_hud GAME_OPTION...: waits until the HUD shows figures, and sets $seen to its description.
read_hud() {
	start "$@"
	wait_for_hud fps
	wait_presents 60
	seen=$(screen)
	finish
}

expect_alike_in_unorm_and_srgb() {
	local seen unorm

	options slow_ms=10000
	read_hud
	unorm=$seen
	read_hud --srgb
	# shellcheck disable=SC2016 # jq's variable.
	expect_of "$seen" "the same HUD as in UNORM, $unorm" '
		([.x, .y, .width, .height] | equals($unorm | [.x, .y, .width, .height]))
		and (.commonest | colour_near($unorm.commonest; 12))
		and (.mean | colour_near($unorm.mean; 16))' --argjson unorm "$unorm"
	expect_of "[$unorm, $seen]" "light text on a dark panel" 'all((.commonest | max < 90) and .brightest > 220)'
}

test_unorm_and_srgb_look_alike_over_white() {
	background=ffffff expect_alike_in_unorm_and_srgb
}

test_unorm_and_srgb_look_alike_over_black() {
	background=000000 expect_alike_in_unorm_and_srgb
}

test_edits_to_the_ini_apply_live() {
	write_ini 'mode = off'
	start
	wait_for_hud off
	write_ini 'mode = full'
	wait_for_hud full
	write_ini 'mode = fps' 'position = bottom-right'
	wait_for "the other corner" screen_is '.hud_mode == "fps" and .x + .width > 600 and .y + .height > 440 and .x > 200'
	write_ini 'mode = fps' 'scale = 2'
	wait_for "a larger HUD" screen_is '.x < 40 and .y < 40 and .width > 320'
	write_ini 'rows = bar'
	wait_for "one long line" screen_is '.height < 30 and .width > 450'
	write_ini 'rows = fps + graph + ram'
	wait_for "a panel of three rows" screen_is '(.height | between(95; 140)) and .width < 260'
	write_ini 'mode = off'
	wait_for_hud off
	finish
	expect_all_frames_counted
}

test_an_ini_made_while_the_game_runs_applies() {
	start
	wait_for_hud fps
	write_ini 'mode = full'
	wait_for_hud full
	finish
}

test_a_section_applies_to_its_game_alone() {
	write_ini 'mode = off' '[game Quarry*]' 'mode = full'
	start
	wait_for_hud off
	expect_hud_stays off
	finish

	cp "$game" quarry2
	game=$scratch/quarry2 start
	wait_for_hud full
	finish
	[[ $(recording) == state/culprit/quarry2/* ]] || fail "the recording is not filed under the game: $(recording)"
}

# Each compile is a stutter, and a compile during an exit can crash the driver. Lavapipe's cache keeps a file for each
# compile, among smaller files of other kinds.
test_a_hud_that_changes_size_is_compiled_once() {
	local scale compiled=()

	[[ -z ${TEST_VULKAN_DRIVER:-} ]] || skip "it reads lavapipe's cache"
	for scale in 0.25 0.25 0.5 0.75 1.5; do
		options "scale=$scale"
		start
		wait_for "the HUD" screen_is '.hud_mode != "off"'
		finish
		compiled+=("$(find cache -type f -size +1k | wc -l)")
	done
	((compiled[0] > 0 && compiled[1] == compiled[0])) || skip "the driver's cache tells nothing: ${compiled[*]}"
	((compiled[-1] == compiled[1])) || fail "the cache grew with each size: ${compiled[*]}"
}

test_vkcube_runs_under_the_hud() {
	# vkcube's window opens at 100,100, its background is 0.2 grey, and the cube keeps clear of the top left corner.
	local view=200x130+100+100 background=333333

	options mode=full,opacity=1
	launch vkcube --width 1100 --height 600
	wait_for "the HUD" screen_is '.share > 0.5 and .x > 0 and .y > 0 and (.commonest | max < 40) and .brightest > 220'
	xdotool mousemove 900 600 key Escape
	reap
	expect_clean_end
	expect "its frames" '.[0].game == "vkcube" and run_summary.frames > 0'
}
