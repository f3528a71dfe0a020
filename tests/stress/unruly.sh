# shellcheck shell=bash
# For the tests that run tests/game/unruly, whose usage lists its acts.
# shellcheck source=tests/stress/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

readonly EVERYTHING=mode=full,zones,counts=on,counters=vertices+compute_invocations,profile,record
is_validated=yes
unruly=$build_dir/tests/game/unruly/unruly
culprit=$build_dir/cli/culprit
# The lines that this machine's kernel and driver cause.
readonly MACHINE_LINES='the profile has only waits.*perf|pipeline statistics are off: .* has none'

# use bare|defaults|everything [OPTIONS]: chooses how much of Culprit the next programs get. Sets $hud to the mode to
# expect.
use() {
	features=$1
	hud=fps
	environment+=(CULPRIT=1)
	case $1 in
	bare) environment+=(CULPRIT=0) && hud=off ;;
	defaults) options "${2:-}" ;;
	everything) options "$EVERYTHING${2:+,$2}" && hud=full ;;
	esac
}

# validate yes|no
validate() {
	is_validated=$1
	if [[ $1 == yes ]]; then
		environment+=("VK_INSTANCE_LAYERS=$VALIDATION_LAYER${headless:+:VK_LAYER_TEST_mock}")
	else
		environment+=("VK_INSTANCE_LAYERS=${headless:+VK_LAYER_TEST_mock}")
	fi
}

has_old_validation() {
	[[ ${stack[*]} == *VK_LAYER_ENABLES=* ]]
}

ctl() {
	"$culprit" ctl "$@" || fail "culprit ctl $* failed"
}

# open_act ACT COUNT [WORD...]: returns once the game presents, and leaves it waiting for `go`.
open_act() {
	rm -f go 'done' begun enough gauges.jsonl
	launch "$unruly" "$1" "$2" "$seed" "${@:3}"
	poll_alone "a present" has_presented_or_ended "$pid"
	if has_ended "$pid"; then
		reap
		((status != SKIP)) || skip "$(grep '^unruly: ' err)"
		fail "the game ended with status $status"
	fi
}

# Like `poll`, but goes on waiting after the program's main thread has ended.
poll_alone() {
	local pid=

	poll "$@"
}

has_presented_or_ended() {
	has_presented 3 || has_ended "$1"
}

# Without a screen, an answer to `ctl status` shows that Culprit's threads are running.
expect_hud() {
	if [[ $features == bare ]]; then
		return 0
	elif [[ -n $headless && ${environment[*]} != *MOCK_SCREEN* ]]; then
		wait_for "an answer from the game" "$culprit" ctl status
	else
		wait_for_hud "$hud"
	fi
}

# begin_act ACT COUNT [WORD...]: lets the game act once Culprit is at work in it.
begin_act() {
	open_act "$@"
	expect_hud
	: >go
}

# The main thread alone ends when another calls exec.
has_moved_on() {
	[[ -d /proc/$1 ]] || fail "the game ended in the middle of its act"
	[[ -e 'done' || presents.jsonl -nt mark ]]
}

# An act may take any time, as long as the game goes on presenting.
await_act() {
	until [[ -e 'done' ]]; do
		touch mark
		poll_alone "the game to go on" has_moved_on "$pid"
	done
}

# end_game [PATTERN...]: ends the game, and checks it as `finish` does.
# shellcheck disable=SC2120 # Arguments are optional.
end_game() {
	kill -TERM "$pid"
	reap
	expect_good_end "$@"
}

expect_good_end() {
	if [[ $features == bare ]]; then
		[[ $status == 0 && ! -s out ]] || fail "the game fails without Culprit, with status $status"
		return 0
	fi
	sed -Ei "/^culprit: .*($MACHINE_LINES)/d" err
	if [[ $is_validated == yes ]]; then
		expect_clean_end "$@"
	else
		[[ $status == 0 && ! -s out ]] || fail "the game ended with status $status"
		[[ $(layer_stack | sed -n 1p) -ef $layer_library ]] || fail "the game did not run under $layer_library"
		! grep '^culprit: ' err || fail "Culprit complained"
	fi
}

# perform ACT COUNT [WORD...]: plays a whole clean run, and checks for the HUD before and after the act.
perform() {
	begin_act "$@"
	await_act
	expect_hud
	end_game
}

# Frames in which the process stood still are in no statistic.
expect_no_frame_lost() {
	expect "each frame to be counted, or else stopped" \
		"(run_summary | all_frames) + (events(\"slow\") | map(select(.cause == \"stopped\")) | length) | equals($(presents) - 1)"
}

# Prints what the process gained from the second measurement to the last. By the second, tables of a fixed size have
# filled.
growth() {
	jq -cs '. as $all | .[-1] | with_entries(.value -= $all[1][.key])' gauges.jsonl
}

# expect_flat WHAT BARE_GROWTH KIB: checks that memory has grown by at most KIB more than in the bare game. The
# allowance covers three things. The HUD's pictures may or may not exist at a measurement. In a short run, one-time
# allocations may come late. Resident memory rises for a while with a flat heap, as its pages are first touched.
expect_flat() {
	local grown

	# A sanitizer holds on to freed memory.
	((${#sanitized[@]} == 0)) || return 0
	grown=$(growth)
	figure "$1, $features: $(jq -r '"heap \(.heap_kib) KiB, RAM \(.ram_kib) KiB, \(.mappings) mappings"' <<<"$grown")" \
		"gained in the second half"
	# shellcheck disable=SC2016 # They are jq's.
	expect_of "$grown" "no growth beyond the bare game's $2" '
		def within($name; $room): .[$name] <= ([$bare[$name], 0] | max) + $room or error("\($name) grew");
		within("heap_kib"; $kib) and within("ram_kib"; $kib + $touched) and within("mappings"; 24) and
			within("descriptors"; 24) and within("threads"; 2)' --argjson bare "$2" --argjson kib "$3" \
		--argjson touched "$(sized 65536 6144)"
}
