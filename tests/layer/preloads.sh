# shellcheck shell=bash
# A preloaded library that tracks descriptors must see only the game's; see tracker.c.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"
# shellcheck source=tests/layer/compositor.sh
source "$tests_dir/compositor.sh"

preload_tracker() {
	((${#sanitized[@]} == 0)) || skip "a sanitizer has to see the layer's calls"
	environment+=("LD_PRELOAD=$build_dir/tests/layer/libtracker.so")
}

# end_tracked FILTER: ends the game, and checks that the filter is true of the tracker's counts.
end_tracked() {
	kill -TERM "$pid"
	reap
	! grep '^tracker: misled' err | sort | uniq -c | grep . || fail "the tracker was misled"
	expect_of "$(sed -n 's/^tracker: {/{/p' err)" "the tracker to have seen the game's calls" "$1"
}

has_picture() {
	[[ -s $1/image.png ]]
}

test_no_thread_misleads_a_tracker() {
	local capture

	preload_tracker
	write_ini "font = $scratch/empty.ttf"
	: >empty.ttf
	options mode=full,zones,counts=on,profile,record,trace,crash_handler,census_s=0.1
	start --stall cpu:20:60
	wait_for_hud full
	wait_presents 30
	capture=$("$build_dir/cli/culprit" ctl capture)
	wait_for "the capture's picture" has_picture "$capture"
	if [[ -z $headless ]]; then
		focus 'Test game'
		xdotool keydown Shift_R key F6 keyup Shift_R
		wait_for_hud off
	fi
	end_tracked '.calls > 100'
	sed -i '/^culprit: .*perf events/d' err
	expect_clean_end 'empty.ttf: it is empty'
}

has_keyboard() {
	swaymsg -t get_inputs | jq -e 'length > 0'
}

# The game and Culprit are each sent a keymap.
test_a_tracker_sees_a_wayland_keymap_closed() {
	start_compositor
	wtype -s 1000000 &
	wait_for "a keyboard" has_keyboard
	preload_tracker
	launch "$build_dir/tests/game/wayland/wayland-game" plain
	wait_presents 30
	end_tracked '.received >= 2'
	expect_clean_end
}
