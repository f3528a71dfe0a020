# shellcheck shell=bash
# Play, and what is not play. The rules are tested in tests/unit/core/phases.c.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit

# stalls KIND FIRST COUNT MS: prints the game's options that stall COUNT frames in a row.
stalls() {
	seq -f "--stall=$1:%g:$4" "$2" $(($2 + $3 - 1))
}

test_a_load_is_left_out_of_the_report_and_of_compare_but_not_of_a_range() {
	options mode=off,record
	# shellcheck disable=SC2046 # Each is one word.
	play --presents 180 --pace 8 $(stalls resource 60 5 400) --stall pipeline:140:300
	expect_all_frames_counted
	expect "its frames to keep their cause" 'slow_frame(62) | (.phase | equals("loading")) and blames("resource")'
	expect_of "$(report)" "the figures of play" '(.outside_play.loading_s | between(2; 6)) and (.causes.resource.ms // 0) < 300
		and (.loads | any(.first_frame <= 60 and .first_frame + .frames >= 65)) and any(.worst[]; .frame == 140)'
	[[ $("$culprit" report) == *'those of play, without'* ]] || fail "the report does not tell of the load"
	expect_of "$("$culprit" compare --json "$(recording)" "$(recording)")" "compare to count the same frames" \
		".sides[0].runs[0].frames | equals($(report | jq .frames))"
	expect_of "$(report --from 0)" "a range to count them all" '.frames == 179 and .causes.resource.count >= 5'
}

test_a_run_of_compiles_is_one_slowdown_also_if_the_game_is_killed_in_it() {
	options mode=off
	# shellcheck disable=SC2046 # Each is one word.
	start --pace 8 $(stalls pipeline 60 30 92)
	wait_for "the slowdown" has_presented 82
	kill -KILL "$pid"
	reap
	expect_of "$(report)" "one slowdown, with its cost" '(.causes.pipeline | .slowdowns == 1 and .ms > 1000)
		and (.slowdowns[-1] | .cause == "pipeline" and (.first_frame | between(50; 60)) and .fps < 15)
		and (.verdict | test("slowdown"))'
}

test_a_pause_without_the_focus_is_no_stutter() {
	options mode=off
	open_other_window
	start --pace 8 --change 200:1000
	focus 'Test game'
	wait_presents 40
	focus Other
	wait_for "the game to slow" has_presented 202
	finish
	expect "its long frames to be time away" 'run_summary | .outside_play.away_s > 1.9 and .max_ms < 900'
}

test_a_hidden_window_is_away_also_if_it_never_had_the_focus() {
	options mode=off
	start --pace 8 --at 700,0 --size 100x100 --change 200:100
	wait_presents 60
	xdotool search --onlyvisible --name '^Test game$' windowunmap --sync
	wait_for "the game to slow" has_presented 215
	finish
	expect "its long frames to be time away" 'run_summary.outside_play.away_s | between(1.2; 30)'
}
