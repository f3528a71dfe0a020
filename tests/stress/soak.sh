# shellcheck shell=bash
# Hours of frames, in minutes. TEST_SOAK_FRAMES sets another length for the full run.
# shellcheck source=tests/stress/unruly.sh
source "$(dirname "$0")/unruly.sh"

# The statistics of the game's own log, which is too long for jq.
own_statistics() {
	sed -n 's/.*"ns":\([0-9]*\)}/\1/p' presents.jsonl | sort -n | awk '
		function at(share,  rank) { rank = NR * share; return ms[rank == int(rank) ? rank : int(rank) + 1] }
		{ sum += ms[NR] = $1 / 1e6 }
		END { printf "{\"frames\":%d,\"seconds\":%f,\"p50_ms\":%f,\"p99_ms\":%f,\"p999_ms\":%f,\"max_ms\":%f}",
			NR, sum / 1e3, at(0.5), at(0.99), at(0.999), at(1) }'
}

test_a_million_frames() {
	local count own ours

	count=$(sized 4000 "${TEST_SOAK_FRAMES:-1000000}")
	use_mock headless
	validate no
	# Lavapipe is faster on so small a window with no threads to hand it to.
	environment+=(LP_NUM_THREADS=0)
	use defaults mode=full,record,census_s=1,summary_s=1
	begin_act soak "$count"
	await_act
	end_game
	expect_flat "$count frames" '{}' "$(sized 8192 512)"

	own=$(own_statistics)
	ours=$(holds 'run_summary | {frames: all_frames, seconds: (.seconds + .outside_play.loading_s), p50_ms, p99_ms, p999_ms, max_ms}' -c)
	figure "the game's log: $own"
	figure "Culprit's: $ours"
	# The game and Culprit read the clock a moment apart, and now and then the game loses its processor in between.
	# shellcheck disable=SC2016 # They are jq's.
	expect_of "$ours" "the statistics of the game's log" '(.frames | equals($own.frames)) and
		(.seconds | near($own.seconds; 0.5)) and (.p50_ms | near($own.p50_ms; 0.05 + $own.p50_ms / 20))' --argjson own "$own"
	(($(wc -l <"$(recording)/frames.csv") == $(presents) + 2)) || fail "frames.csv lacks a row for some frame"

	# A software driver compiles the HUD's shaders when they first draw.
	ours=$(holds '[run_summary.causes.overlay.count // 0, (events("slow") | map(select(.cause == "overlay")) | length)] | max')
	figure "$ours slow frames were charged to Culprit"
	[[ -n ${TEST_FULL:-} ]] || return 0
	((ours <= 1)) || fail "Culprit caused $ours slow frames"
	expect "none after the HUD's first draw" 'events("slow") | all(.cause != "overlay" or .t < 3)'
	# shellcheck disable=SC2016
	expect "the tail of the game's log" 'run_summary | (.p99_ms | near($own.p99_ms; 0.05 + $own.p99_ms / 20)) and
		(.p999_ms | near($own.p999_ms; 0.05 + $own.p999_ms / 20))' --argjson own "$own"
}
