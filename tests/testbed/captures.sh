# shellcheck shell=bash
# Captures of real programs, taken after their start has left the log, replay to exactly the run's verdicts.
# shellcheck source=tests/testbed/dxvk.sh
source "$(dirname "${BASH_SOURCE[0]}")/dxvk.sh"

# The log keeps 38 s at most.
readonly WRAPPED_S=42

# Takes three captures of the running game.
capture_late() {
	local pause

	poll "the recording" keep_output recording
	for pause in $WRAPPED_S 5 5; do
		sleep "$pause"
		"$culprit" ctl capture >/dev/null || fail "the capture failed"
	done
}

# Once the game has ended.
expect_captures_agree() {
	local capture slow

	for capture in "$(recording)"/captures/*; do
		"$culprit" replay "$capture" >/dev/null 2>remark || fail "$(<remark)"
		! grep -q 'from 0\.0 s' remark || fail "the capture still has the run's start"
		slow=$(HOME=$scratch "$testbed_dir/../replay/agree" "$culprit" "$(recording)" "$capture" 2>&1) || fail "$slow"
		((slow > 0)) || fail "no slow frame was compared"
		figure "$slow slow frames agree in $(($(wc -c <"$capture/observations.bin") / 1024)) KiB: $(sed 's/.*covers //' remark)"
	done
}

needs_a_minute() {
	[[ -n ${TEST_FULL:-} ]] || skip "it takes a minute; replay_captures is its short form"
}

test_a_capture_of_a_dxvk_game() {
	local frame stalls=() threads=(game render job) kinds=(cpu sleep file file)

	needs_a_minute
	use_wine
	options mode=full
	for frame in {1..60}; do
		stalls+=(--stall "${threads[frame % 3]}:${kinds[frame % 4]}:$((frame * 53)):$((20 + frame * 37 % 100))")
	done
	launch "$culprit" run -- wine engine.exe --cap 60 --frames 3500 "${stalls[@]}"
	capture_late
	reap
	expect_captures_agree
}

test_a_capture_with_a_profile_and_zones() {
	needs_a_minute
	options profile,zones,counts=on
	launch_real_game -- "$build_dir/bench/stalls/stalls" places=present+render+game+pool+born+loader min_ms=15 stalls=190
	capture_late
	reap
	expect_captures_agree
}

test_a_capture_with_the_games_own_zones() {
	needs_a_minute
	options profile,mode=off
	launch_real_game -- "$build_dir/tests/game/hot/hot-game" --every 90 --pace 10 --presents 5800 \
		--stall loop,lock,sleep,file,callees
	capture_late
	reap
	expect_captures_agree
}
