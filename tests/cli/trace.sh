#!/usr/bin/env bash
# `culprit report --trace`.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/sample.sh
source "$(dirname "$0")/sample.sh"

# Leaves in the file stdout an object with the events of each track, by its name. Slices must nest.
trace_of() {
	exits 0 "$culprit" report "$1" --trace trace.json
	# shellcheck disable=SC2016 # jq's variables.
	json_holds '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | length > 0 and all(sort_by(.ts, -.dur) |
		reduce .[] as $slice ({ends: [], nests: true}; .ends |= map(select(. > $slice.ts)) |
			.nests = (.nests and (.ends | all(. >= $slice.ts + $slice.dur))) | .ends += [$slice.ts + $slice.dur]) | .nests)
		' trace.json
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

test_sensors_reach_the_trace_the_text_and_a_range() {
	sensor_log >log.csv
	trace_of log.csv
	json_holds '.counters | map(select(.name | test("GPU|CPU")) | [.name, .ts, .args[]]) | sort == [["CPU load", 0, 0],
		["GPU temperature", 0, 60], ["GPU temperature", 1e7, 90], ["GPU throttling", 0, 0], ["GPU throttling", 1e7, 4]]'
	exits 0 "$culprit" report log.csv
	has stdout "GPU temperature 75 90 °C"
	has stdout "throttling for 10.0 s of 20.0 s: heat 10.0 s"
	lacks stdout "GPU power"
	exits 0 "$culprit" report log.csv --json --from 12
	json_holds '.sensors.gpu_temp.mean == 90 and (.sensors | keys) == ["cpu_load", "gpu_temp"]'
	# MangoHud writes 0 for a sensor that it lacks.
	cut -d, -f1-6 log.csv | sed 1,2d >mangohud.csv
	exits 0 "$culprit" report mangohud.csv --json
	json_holds '(.sensors | keys) == ["gpu_temp"]'
}

# Enough spans that they are written in several batches.
test_spans_that_long_runs_repeat_are_written_once() {
	jq -cn '{type: "start", t: 0, format: 1}, (range(1; 1101) as $t | {type: "slow", $t, ms: 1000, cause: "cpu",
		spans: [range(-32; 32) | {kind: "call", name: "call", tid: 7, t: ($t + . / 32), ms: 1}]})' >events.jsonl
	exits 0 "$culprit" report . --trace trace.json
	same "$(grep -c '"name":"call"' trace.json)" $((1101 * 32))
}

run_tests
