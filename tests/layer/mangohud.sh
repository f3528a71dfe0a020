# shellcheck shell=bash
# Culprit and MangoHud in one game, with either layer nearer to it.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

# MangoHud causes these by itself: it asks for features in two ways, and its barrier does not allow its pass's load.
readonly MANGOHUDS_OWN='VkDeviceCreateInfo-pNext-00373|READ-AFTER-WRITE.*vkCmdBeginRenderPass.*write_barriers: [A-Z_]*_ATTACHMENT_WRITE,'

# add_mangohud above|below CONFIG: MangoHud draws at the top left, and Culprit in the lower half of the window.
add_mangohud() {
	local manifests=(/usr/share/vulkan/implicit_layer.d/MangoHud*.json) folders=$layer_prefix/share:$scratch/mangohud

	[[ -f ${manifests[0]} ]] || skip "MangoHud is not installed"
	[[ -z $headless ]] || skip "MangoHud's keys need an X server"
	mkdir -p mangohud/vulkan/implicit_layer.d
	ln -sf "${manifests[@]}" mangohud/vulkan/implicit_layer.d
	[[ $1 == below ]] || folders=$scratch/mangohud:$layer_prefix/share
	environment+=(MANGOHUD=1 "MANGOHUD_CONFIG=$2" "XDG_DATA_DIRS=$folders:$scratch/share")
	mangohud_place=$1
}

# wait_for_huds MANGOHUD CULPRIT: each argument is true or false, for whether that HUD should be visible.
wait_for_huds() {
	view=640x240 wait_for "MangoHud to be drawn: $1" screen_is "(.share > 0) == $1"
	view=640x240+0+240 wait_for "Culprit to be drawn: $2" screen_is "(.share > 0) == $2"
}

# MangoHud polls the keyboard at each frame and repeats a held key, so on a busy machine a press may count twice.
hide_mangohud() {
	xdotool keydown Shift_R keydown F12
	wait_presents 3
	xdotool keyup F12 keyup Shift_R
	wait_presents 10
	view=640x240 screen_is '.share == 0'
}

# Like `finish`, but allows MangoHud to lie above Culprit.
finish_together() {
	local layers expected='*libVkLayer_culprit*libMangoHud*khronos_validation*'

	kill -TERM "$pid"
	reap
	((status == 0)) || fail "the game ended with status $status"
	[[ $mangohud_place == below ]] || expected='*libMangoHud*libVkLayer_culprit*khronos_validation*'
	layers=$(layer_stack)
	# shellcheck disable=SC2053 # It is a pattern.
	[[ $layers == $expected ]] || fail "expected MangoHud $mangohud_place Culprit, but the layers were: $layers"
	! grep -Ev "$MANGOHUDS_OWN|^ +(Objects: |\[0\] )|^$" out || fail "the validation layer complained"
	! grep '^culprit: ' err || fail "Culprit complained"
	expect_all_frames_counted
}

expect_both_to_draw_and_keep_their_keys() {
	add_mangohud "$1" fps_only
	options position=bottom-left,rows=bar,gpu_timing=on
	start
	focus 'Test game'
	wait_for_huds true true
	wait_presents 30
	wait_for "MangoHud to hear its key" hide_mangohud
	wait_for_huds false true
	xdotool keydown Shift_R key F6 sleep 0.1 key F6 keyup Shift_R
	wait_for_huds false false
	finish_together
}

test_both_draw_with_mangohud_above() {
	expect_both_to_draw_and_keep_their_keys above
}

test_both_draw_with_mangohud_below() {
	expect_both_to_draw_and_keep_their_keys below
}
