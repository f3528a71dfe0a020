# shellcheck shell=bash
# A run gets its summary however it ends, HUD or not.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_recording_opens_with_its_start() {
	start --title 'Quoted "name"'
	local game_pid=$pid
	finish
	expect "the start event first" ".[0] | ([.type, .format, .game, .app, .pid]
		| equals([\"start\", 1, \"game\", \"Quoted \\\"name\\\"\", $game_pid])) and all(.version, .started, .gpu; length > 0)"
	[[ $(recording) =~ /game/[0-9]{4}(-[0-9]{2}){2}_[0-9]{2}(-[0-9]{2}){2}$ ]] || fail "misnamed: $(recording)"
}

test_the_timer_gives_summaries() {
	options mode=off,summary_s=0.5
	start
	wait_for "three summaries" holds 'summaries("timer") | length >= 3'
	finish
	# shellcheck disable=SC2016 # jq's variable.
	expect "periods that share out the run's frames" 'run_summary.frames as $frames | summaries("timer")
		| all(.scope == "period") and (map(.frames) | add <= $frames) and (map(.seconds) | percentile(50) | near(0.5; 0.25))'
	expect_log 'fps'
}

test_losing_the_focus_gives_one_summary_a_minute() {
	options mode=off
	open_other_window
	start
	focus 'Test game'
	wait_presents 80
	expect "none while it has the focus" 'summaries("focus") | length | equals(0)'
	focus Other
	wait_for "a summary" holds 'summaries("focus")[0].frames > 0'
	focus 'Test game'
	wait_presents 60
	focus Other
	wait_presents 60
	finish
	expect "no second one so soon" 'summaries("focus") | length | equals(1)'
}

test_exit_without_teardown_gives_the_summary() {
	local mode

	for mode in off full; do
		options mode=$mode
		play --presents 80 --pace 5 --wait device --no-teardown --stall pipeline:80:200
		expect_all_frames_counted
		expect "the very last frame to be explained" 'slow_frame(80) | blames("pipeline")'
	done
}

test_a_single_present_gives_an_empty_summary() {
	play --presents 1
	expect "no figures" 'run_summary | .frames == 0 and (has("fps") | not)'
}

test_a_forked_child_leaves_the_recording_alone() {
	environment+=(DISABLE_CULPRIT=1)
	launch_game --presents 3 --fork 2
	reap
	((status == 0)) || skip "this driver cannot exit() in a forked child"

	environment=("${environment[@]:0:2}")
	options mode=full
	play --presents 100 --pace 5 --fork 50
	expect_all_frames_counted
	expect "one start" 'events("start") | length | equals(1)'
}
