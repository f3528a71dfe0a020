# shellcheck shell=bash
# The hotkey, pressed through the X server and judged by the screen.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

press_mode_key() {
	xdotool keydown Shift_R key F6 keyup Shift_R
}

# Culprit connects to the X server in the background; by the time that it has drawn for a while, it is listening.
start_focused() {
	start
	focus 'Test game'
	wait_for_hud fps
	wait_presents 50
}

expect_a_whole_cycle() {
	local mode

	for mode in full off fps; do
		press_mode_key
		wait_for_hud $mode
	done
}

test_the_key_cycles_the_modes() {
	start_focused
	expect_a_whole_cycle
	finish
	expect_all_frames_counted
}

test_caps_lock_and_num_lock_change_nothing() {
	start_focused
	xdotool key Caps_Lock
	expect_a_whole_cycle
	xdotool key Num_Lock
	expect_a_whole_cycle
	finish
}

test_half_of_the_combination_does_nothing() {
	start_focused
	xdotool key F6 key Shift_R keydown Shift_L key F6 keyup Shift_L
	expect_hud_stays fps
	press_mode_key
	wait_for_hud full
	finish
}

test_the_key_is_ignored_while_another_window_has_the_focus() {
	open_other_window
	start_focused
	focus Other
	press_mode_key
	expect_hud_stays fps
	focus 'Test game'
	press_mode_key
	wait_for_hud full
	finish
}

test_the_key_can_be_rebound() {
	options key_mode=Control_L+m
	start_focused
	press_mode_key
	expect_hud_stays fps
	xdotool key Caps_Lock keydown Control_L key m keyup Control_L
	wait_for_hud full
	finish
}

# The server would refuse every entry of the authority file but the last.
test_a_server_that_wants_a_cookie() {
	local cookie=00112233445566778899aabbccddeeff wrong=ffeeddccbbaa99887766554433221100

	[[ -z $headless ]] || skip "there is no X server"
	touch server.auth .Xauthority
	xauth -f server.auth add :0 . $cookie
	xvfb_options+=(-auth server.auth)
	open_display
	xauth -f .Xauthority source - <<-END
		add another-host/unix$DISPLAY . $wrong
		add ${DISPLAY}7 . $wrong
		add $DISPLAY . $cookie
	END
	export HOME=$scratch
	start_focused
	press_mode_key
	wait_for_hud full
	finish
}
