#!/usr/bin/env bash
# Zones, idle time and counters in `culprit report`.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

report() {
	[[ -d out ]] || "$recorder" out game zones
	exits "$1" "$culprit" report out "${@:2}"
}

# events JQ: a run in the folder `out`, with these events after its start.
events() {
	mkdir out
	jq -cn "{type: \"start\", t: 0, format: 1}, $1" >out/events.jsonl
}

test_json_has_both_trees_even_after_a_kill() {
	local ending
	for ending in zones zones-killed; do
		"$recorder" "$ending" game "$ending" || true
		exits 0 "$culprit" report --json "$ending"
		json_holds '(.zones[2] | .path == ["scene", "Shadows", "blur"] and .gpu_ms == 100) and .zone_frames == 100'
		json_holds '.cpu_zones[0].waiting.file == 140 and .counters.draws == 310.5 and .gpu_idle.gaps == 90'
		json_holds '.slow[-1].zones[2] == {path: ["scene", "Shadows", "blur"], calls: 1, gpu_ms: 41, self_ms: 41, usual_ms: 1}'
	done
}

test_a_run_without_them_has_no_such_fields_or_sections() {
	"$recorder" out game exit
	report 0 --json
	json_holds '[keys[] | select(test("zone|counter|idle|^recording"))] == []'
	report 0
	lacks stdout zone
	lacks stdout idle
	report 1 --zone blur
	has stderr "no zones"
}

test_the_text_gives_figures_per_frame() {
	report 0
	has stdout "4.000 3.000 67% 1 4.000 8.000 0.300 0.250 Shadows 1.000 1.000 25% 1 1.000 2.000 - - blur"
	has stdout "idle for 4.50 ms a frame: 4.00 ms starved"
	has stdout "90 gaps lasted over 0.5 ms, the longest 12.0 ms"
	has stdout 'Cores Shader "busy" 62.5% * Derived'
	has stdout "uploaded_bytes 1.0 MiB"
	has stdout "draws 0.400 ms binds 0.250 ms Slowest 1.50 ms in one vkCmdDrawIndexed"
	has stdout "0.500 1.500 file 3 7 7.0 MiB load"
	has stdout "41.000 1.000 +40.000 41.000 1 blur"
	has stdout 'The zone "blur" grew most in 1 stutter'
}

test_run_names_the_heaviest_zone() {
	exits 0 "$culprit" run -- "$recorder" out game zones
	has stderr "takes 3.00 ms a frame: scene > Shadows"
}

test_advice_points_to_zones_when_they_were_off() {
	events '{type: "slow", t: 1, ms: 50, usual_ms: 16, cause: "gpu"}'
	report 0 --json
	json_holds '.advice[0].developer | test("option .zones.")'
}

test_advice_names_no_zone_that_hardly_grew() {
	events '{type: "slow", t: 1, ms: 50, usual_ms: 16, cause: "gpu", zones: [{path: ["sky"], gpu_ms: 2, usual_ms: 1}]}'
	report 0 --json
	json_holds '.advice[0].developer | test("zone") | not'
}

test_a_long_tree_is_cut_to_its_heaviest() {
	events '{type: "zones", t: 1, zone_frames: 1, zones_dropped: 9000,
		zones: [range(100) | {path: ["z\(.)z"], gpu_ms: (100 - .)}, {path: ["z\(.)z", "in\(.)"], gpu_ms: (99.5 - .)}]}'
	report 0
	has stdout "in11 Share"
	has stdout "176 lighter zones, which --all-zones adds"
	has stdout "9,000 calls"
	report 0 --all-zones
	has stdout "0.500 in99"
}

test_a_zone_is_shown_over_all_its_places() {
	report 0 --zone BLUR
	has stdout "Total 4.00 ms per frame, 400 ms in all"
	has stdout "scene > Shadows > blur"
	has stdout "75% 3.000 100 post 25% 1.000 100 Shadows"
	report 0 --zone scene
	has stdout "67% 4.000 100 Shadows 25% 1.500 100 Häuser"
	has stdout "50% 3.000 100 Shadows 25% 1.500 100 Häuser 17% 1.000 100 blur 8% 0.500 100 scene"
	report 0 --zone 'shad*'
	has stdout "Commands draws 12 "
	report 0 --zone HÄUSER
}

test_a_zone_inside_itself_counts_once() {
	report 0 --zone load
	has stdout "Total 2.00 ms per frame"
	has stdout "file 140 ms, lock 10 ms Messages 3 Allocations 7, of 7.0 MiB"
}

test_a_misspelt_zone_gets_a_suggestion() {
	report 1 --zone shadwos
	has stderr 'did you mean "Shadows"?'
	report 1 --zone terrain
	has stderr "--all-zones"
}

test_one_slow_frame_is_shown_in_full() {
	report 0 --frame 2,502
	has stdout "Frame 2502 took 60 ms against a usual 20 ms"
	has stdout "44.000 4.000 +40.000 3.000 1 Shadows"
	has stdout "10.000 50.000 queue 1 batch"
	report 1 --frame 2503
	has stderr "the nearest is frame 2502"
	report 2 --frame 1.5
	report 2 --frame 2502 --json
}

test_a_range_has_its_frames_zones_and_not_the_runs() {
	report 0 --from 45 --json
	json_holds '(has("zones") or has("cpu_zones") or has("counters") | not) and (.caveat | test("whole run"))'
	report 0 --from 45
	has stdout "+40.000 41.000 1 blur"
	lacks stdout "GPU zones"
	report 2 --from 45 --zone blur
	exits 1 "$culprit" report out/game/*/captures/1 --zone blur
	has stderr "whole run"
}

test_the_trace_nests_zones_on_their_queue_and_has_counters() {
	report 0 --trace stdout.json
	mv stdout.json stdout
	# shellcheck disable=SC2016
	json_holds '.traceEvents | (.[] | select(.args.name == "Queue 1").tid) as $queue |
		map(select(.tid == $queue and .ph != "M") | [.name, .ts, .dur]) ==
		[["batch", 49970000, 50000], ["Shadows", 49971000, 44001], ["blur", 49971000, 44001]]'
	json_holds '.traceEvents | map(select(.ph == "C") | {(.name): .args["per frame"]}) | add |
		.draws == 310.5 and .["Shader \"busy\""] == 62.5 and .["Starved ms"] == 4'
}

test_hostile_and_damaged_zones_stay_text() {
	# shellcheck disable=SC2016
	events '"a\u001b[2Jb" as $name | {($name): 1e300, x: "y"} as $counters |
		[null, {path: []}, {path: [$name, $name, $name], gpu_ms: 5, cpu_ms: -1, calls: 0, usual_ms: 0, $counters, waiting: $counters},
			{path: [range(99) | $name], gpu_ms: "x", share: 1e300}] as $zones |
		{type: "slow", t: 1, frame: 2, ms: 9, usual_ms: 1, cause: "gpu", $zones, spans: [{$name}], threads: [{$name}]},
		{type: "zones", t: 1, zone_frames: 0, $zones, cpu_zones: $zones},
		{type: "summary", scope: "run", t: 1, $counters, counter_info: {($name): {category: $name, unit: $name}},
			recording: {inside: {($name): 1}, slowest: $name, slowest_ms: 1}, gpu_idle: {frames: 1e300}}'
	local option
	for option in --all-zones '--zone=a*' --frame=2; do
		report 0 "$option"
		has stdout "[2Jb"
		lacks stdout $'\e'
		lacks stdout nan
	done
}

run_tests
