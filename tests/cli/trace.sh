#!/usr/bin/env bash
# `culprit report --trace`.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/sample.sh
source "$(dirname "$0")/sample.sh"

# Leaves in the file stdout an object with the events of each track, by its name.
trace_of() {
	exits 0 "$culprit" report "$1" --trace trace.json
	jq -e '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | all(sort_by(.ts, -.dur) |
		reduce .[] as $slice ({ends: [], nests: true}; .ends |= map(select(. > $slice.ts)) |
			.nests = (.nests and (.ends | all(. >= $slice.ts + $slice.dur))) | .ends += [$slice.ts + $slice.dur]) | .nests)
		' trace.json >/dev/null || fail "slices overlap in part"
	jq '.traceEvents | (map(select(.name == "thread_name") | {(.tid | tostring): .args.name}) | add) as $names |
		map(select(.ph != "M")) | group_by(.tid) | map({($names[.[0].tid | tostring] // "counters"): .}) | add' trace.json >stdout
}

test_each_call_is_on_its_thread_once() {
	sample_run run
	trace_of run
	json_holds '.[env.hostile] | map([.name[:14], .ts, .dur]) == [["zone </script>", 4820000, 270000],
		["vkCreateGraphi", 4830000, 160000], ["vkQueueSubmit", 5080000, 10000]]'
	json_holds '.loader | map(.name) == ["vkAllocateMemory"]'
	json_holds '.["Queue 0"] | map([.name, .ph]) == [["first", "X"], ["second", "b"], ["second", "e"]]'
}

test_stutters_places_and_messages_have_tracks() {
	sample_run run
	trace_of run
	json_holds '.["Slow frames"] | map(.name) == ["pipeline", "file", "gpu"] and .[0].args.parts.pipeline == 184'
	json_holds '[.Segments[], .Scenes[] | [.ts, .dur]] == [[10000000, 5000000], [1000000, 19000000]]'
	json_holds '.Messages | map([.name[:7], .ts]) == [["problem", 0], ["capture", 6000000], ["message", 7000000]]'
}

test_a_log_gives_frames_and_a_counter() {
	frame_log 500 10 100 >log.csv
	trace_of log.csv
	json_holds '(.Frames | length) == 500 and (.["Slow frames"] | length) == 5'
	json_holds '(.counters | length) == 500 and .counters[0].args.ms == 10.7'
}

# Enough spans that they are written in several goes.
test_spans_that_long_runs_repeat_are_written_once() {
	jq -cn '{type: "start", t: 0, format: 1}, (range(1; 1101) as $t | {type: "slow", $t, ms: 1000, cause: "cpu",
		spans: [range(-32; 32) | {kind: "call", name: "call", tid: 7, t: ($t + . / 32), ms: 1}]})' >events.jsonl
	exits 0 "$culprit" report . --trace trace.json
	same "$(grep -c '"name":"call"' trace.json)" $((1101 * 32))
}

run_tests
