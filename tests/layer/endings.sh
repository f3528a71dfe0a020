# shellcheck shell=bash
# A run that never reaches its exit handlers: what is kept of it, and what is said of its end.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit

# expect_frames SLACK: checks that the report lacks at most SLACK frames.
expect_frames() {
	expect_of "$(report)" "nearly all frames" "all_frames | between($(presents) - 1 - $1; $(presents) - 1)"
}

test_a_stall_just_before_termination_is_reported_with_its_cause() {
	local setting

	# A recording's first frames wait for the sensors.
	for setting in mode=off record,record_delay_s=0.8; do
		options "$setting"
		play --presents 40 --pace 25 --stall pipeline:35:200 --no-teardown --terminate
		expect_frames 3
		expect_of "$(report)" "the stall, once" '.causes.pipeline.count >= 1 and .max_ms >= 200
			and (.slow | map(select(.frame == 35)) | length == 1 and (.[0] | blames("pipeline")))'
		expect_of "$(report)" "neutral words" '.ending | test("may have quit")'
	done
}

test_a_game_killed_in_its_first_frames_keeps_them() {
	launch_game --pace 100 --stall cpu:5:60000
	wait_presents 1
	wait_for "its three frames" has_reported '.frames == 3 and .p50_ms > 50'
	kill -KILL "$pid"
	reap
	expect_frames 0
}

has_reported() {
	report | jq -en "input | $1"
}

test_destroying_the_device_is_an_ending() {
	play --presents 20 --pace 5 --terminate
	expect_frames 0
	expect_of "$(report)" "no word of its end" 'has("ending") or has("last_moments") | not'
}

test_run_records_how_its_command_ended() {
	launch "$culprit" run -- "$game" --presents 20 --pace 10 --no-teardown --terminate
	reap
	((status == 0)) || fail "the game ended with status $status"
	expect "its status" 'events("end") | map(.status) | equals([0])'
	expect_of "$(report)" "no word of its end" 'has("ending") | not'
	! grep -q killed err || fail "it is said to have been killed"

	launch "$culprit" run -- "$game" --pace 10 --abort 20
	reap
	grep -q 'killed by signal 6, SIGABRT' err || fail "the signal is not named"
	expect_of "$(report)" "the same in its report" '.ending | test("signal 6")'

	# shellcheck disable=SC2016 # The launcher's own argument.
	launch "$culprit" run -- sh -c '"$0" --pace 10 --abort 20; exit 0' "$game"
	reap
	expect "a launcher's status to be left out" 'events("end") | equals([])'
}

test_a_killed_game_keeps_what_was_open() {
	options mode=off,census_s=0.5,switch.Heavy=ab,ab_s=0.25
	start --leak --switch-cost 10
	wait_for "the control channel" "$culprit" ctl --pid "$pid" segment boss
	wait_for "a ranking" has_reported '.growth.kind == "ranking" and .ab[0].kind == "result"'
	kill -KILL "$pid"
	reap
	expect_of "$(report)" "the segment, the map, the trial and the ranking" '
		([.segments[], (.map[] | select(.kind == "segment"))] | map(.name) == ["boss", "boss"] and all(.frames >= 20))
		and .ab[0].kind == "result" and any(.growth.grown[]; .name == "sockets")'
	[[ ! -e $(recording)/.prunable ]] || fail "a run with a segment that was asked for may be deleted"
}

test_a_fault_that_the_game_recovers_from_ends_nothing() {
	options mode=off,crash_handler,switch.Heavy=ab,ab_s=0.25
	start --handler 0 --recover
	wait_for "the control channel" "$culprit" ctl --pid "$pid" segment boss
	kill -SEGV "$pid"
	wait_for "the alarm" holds 'summaries("crash") | length > 0'
	wait_presents 80
	finish
	expect "the segment to last until the exit" \
		'events("summary") | map(select(.scope == "segment").reason) | equals(["exit"])'
	expect "one trial" 'events("ab") | map(.trial) | unique | equals([1])'
	expect_of "$(report)" "no talk of a crash" '.ending | test("went on") and (test("crashed") | not)'
}
