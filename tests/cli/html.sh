#!/usr/bin/env bash
# `culprit report --html` and `culprit compare --html`, in Chromium.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/sample.sh
source "$(dirname "$0")/sample.sh"
# shellcheck source=tests/cli/browser.sh
source "$(dirname "$0")/browser.sh"

open_sample() {
	sample_run run
	exits 0 "$culprit" report run --html page.html
	open_page page.html
}

nothing_was_injected() {
	same "$(grep -o 'id="data">.*' page.html | tr -cd '<')" '<'
	page_holds 'document.images.length === 0 && document.scripts.length === 2'
	page_holds '!/undefined|NaN|\[object/.test(document.querySelector("main").textContent)'
	page_is_quiet
}

# canvas_has SELECTOR RED,GREEN,BLUE
canvas_has() {
	page_holds "{
		const canvas = document.querySelector('$1 canvas'), [red, green, blue] = [$2];
		canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some((value, i, all) =>
			i % 4 === 0 && Math.hypot(value - red, all[i + 1] - green, all[i + 2] - blue) < 4);
	}"
}

test_hostile_names_stay_text_in_every_section() {
	open_sample
	shows h1 "3 stutters cost"
	shows h1 "on thread </script>"
	shows '#advice' "Developer"
	shows '#timeline' "no frame log"
	shows '#map' "place $hostile"
	shows '#memory' "sockets $hostile"
	shows '#messages' "message $hostile"
	shows '#frame' "zone $hostile"
	shows '#frame' "mark $hostile"
	canvas_has '#timeline' 254,153,0
	nothing_was_injected
}

test_the_list_answers_to_clicks_and_keys() {
	open_sample
	shows '#frame' "detail of pipeline"
	click '.list tbody tr:nth-child(2)'
	shows '#frame' "detail of file"
	press ArrowDown Enter
	shows '#frame' "GPU queue 0"
	click '.list th:nth-child(3) button'
	shows '.list tbody tr' "file"
	click '#frame button'
	shows .range "0:11.00 to 0:13.00"
	page_is_quiet
}

# inspected_run FOLDER: one GPU stutter, both trees, and counters. `blur` runs under two parents.
inspected_run() {
	mkdir "$1"
	jq -cn --arg name "$hostile" '
		def zone($path; $ms; $self_ms): {$path, calls: 200, frames: 100, $self_ms, mean_ms: ($ms / 200), max_ms: ($ms / 50), share: 0.5};
		def gpu($path; $ms; $self): zone($path; $ms; $self) + {kind: "label", gpu_ms: $ms, recording_ms: 7, counters: {draws: $ms}};
		def cpu($path; $ms; $self): zone($path; $ms; $self) + {cpu_ms: $ms, running_ms: ($ms * 0.75), waiting: {lock: ($ms / 4)},
			messages: 3, allocations: 5, allocated_bytes: 2048};
		def span($kind; $name; $t; $ms): {$kind, $name, $t, $ms, queue: 0};
		{draws: 1204, dispatches: 0, uploaded_bytes: 1572864, "reads \($name)": 25e6, overdraw: 2.5, clipped_share: 0.25} as $counters |
		{frames: 100, starved_ms: 470, queued_ms: 30, gaps: 12, longest_ms: 9, start_delay_ms: 0.04, longest_start_delay_ms: 2} as $idle |
		{type: "start", t: 0, format: 1},
		{type: "slow", t: 1, frame: 60, ms: 50, usual_ms: 16, gpu_ms: 46, cause: "gpu", parts: {gpu: 44, cpu: 6}, counters: {draws: 4816},
			zones: [{path: ["scene"], calls: 1, gpu_ms: 45, self_ms: 4, usual_ms: 8},
				{path: ["scene", $name], calls: 1, gpu_ms: 40, self_ms: 40, usual_ms: 3},
				{path: ["scene", "rain"], calls: 1, gpu_ms: 1, self_ms: 1, usual_ms: 0}],
			spans: [span("gpu_zone"; "blur"; 0.952; 46), span("gpu_zone"; "scene"; 0.952; 46), span("batch"; "batch"; 0.952; 46)]},
		{type: "zones", t: 2, zone_frames: 100, zones_dropped: 5904, cpu_zone_frames: 100,
			zones: [gpu(["scene"]; 800; 100), gpu(["scene", $name]; 500; 200), gpu(["scene", $name, "blur"]; 300; 300),
				gpu(["scene", "blur"]; 200; 200), gpu(["post"]; 90; 90)],
			cpu_zones: [cpu(["update"]; 400; 160), cpu(["update", $name]; 240; 240)]},
		{type: "summary", t: 2, scope: "run", reason: "exit", frames: 100, seconds: 2, fps: 50, gpu_ms: 9, $counters, gpu_idle: $idle,
			causes: {gpu: {count: 1, ms: 34}},
			recording: {ms: 0.42, inside: {draws: 0.2}, slowest: "vkCmdCopyImage", slowest_ms: 1.5},
			counter_info: ($counters | map_values({category: "Commands", unit: "count"}) * {uploaded_bytes: {unit: "bytes"},
				"reads \($name)": {category: "#\($name)", unit: "cycles", takes_turns: true, frames: 50},
				overdraw: {category: "Derived", unit: "ratio"}, clipped_share: {category: "Derived", unit: "ratio"}})}
	' >"$1/events.jsonl"
}

# has_row SELECTOR CELL...: a visible row within the element starts with these cells.
has_row() {
	local IFS='|'
	evaluate "[...document.querySelectorAll('$1 tr:not([hidden])')]
		.map(row => '|' + [...row.cells].map(cell => cell.textContent.trim() + '|').join('')).join('\n')" >rows
	has rows "|${*:2}|"
}

test_zones_open_and_close_and_tell_their_family_and_counters() {
	inspected_run run
	exits 0 "$culprit" report run --html page.html
	open_page page.html
	shows '#gpu-zones' "5,904 calls"
	has_row '#gpu-zones .tree' "$hostile" '' '5.0 ms' '500 ms' '200 ms' 50% 200 '2.5 ms' '10.0 ms' '7.0 ms'
	has_row '#gpu-zones .zone' blur 400 '500 ms' 63%
	click '#gpu-zones .twisty'
	page_holds 'document.querySelectorAll("#gpu-zones .tree tr[hidden]").length === 3'
	press ArrowRight End ArrowUp Enter
	shows '#gpu-zones h3' "scene › blur"
	has_row '#gpu-zones .zone' "scene › $hostile" 200 '300 ms' 60%
	has_row '#gpu-zones .zone' draws 200
	click '#cpu-zones .tree tbody tr:nth-child(2)'
	shows '#cpu-zones .zone' "waiting (lock) 60.0 ms"
	shows '#cpu-zones .zone' "3 messages · 5 allocations (2.0 KiB)"

	shows '#gpu' "4.7 ms starved"
	shows '#gpu' "vkCmdCopyImage 1.5 ms"
	has_row '#gpu' dispatches 0
	has_row '#gpu' "reads $hostile *" '25,000,000 cycles'

	has_row '#frame' "$hostile" '' '40.0 ms' '3.0 ms'
	has_row '#frame' rain '' '1.0 ms' new
	has_row '#frame' draws 4,816 1,204
	same "$(evaluate '[...document.querySelectorAll(".lane span")].map(span => span.title.split(" ")[0] + " " + span.style.top).join()')" \
		'batch 0px,scene 20px,blur 40px'
	nothing_was_injected
}

test_the_longest_stutters_keep_their_inside_when_not_all_fit() {
	awk 'BEGIN {
		print "{\"type\":\"start\",\"t\":0,\"format\":1}"
		for (i = 1; i <= 6000; i++)
			printf "{\"type\":\"slow\",\"t\":%d,\"ms\":%d,\"cause\":\"cpu\",\"parts\":{},\"detail\":\"number %d %01000d\"}\n",
				i, 50 + i * 7 % 6000, i, 0
	}' >events.jsonl
	exits 0 "$culprit" report . --html page.html
	(($(stat -c %s page.html) < 3300000)) || fail "the details are not bounded"
	open_page page.html
	shows '#stutters' "of 6,000"
	shows '#frame' "number 857 "
	click '.list tbody tr'
	press End Enter
	shows '#frame' "50.0 ms"
	shows '#frame' "The page has room for"
	page_is_quiet
}

test_a_thinned_log_keeps_every_stutter_and_zooms() {
	frame_log 250000 10 100 >log.csv
	exits 0 "$culprit" report log.csv --html page.html
	open_page page.html
	shows '#stutters' "of 2,500"
	shows '#frame' "41.0 ms"
	shows '#timeline' "longest of 3 frames"
	same "$(evaluate '[...document.querySelectorAll("section")].map(each => each.id).join()')" \
		advice,timeline,distribution,causes,stutters,run

	local whole dragged
	whole=$(evaluate 'document.querySelector(".range").value')
	mouse Pressed '#timeline canvas' 0.4
	mouse Released '#timeline canvas' 0.6
	dragged=$(evaluate 'document.querySelector(".range").value')
	[[ $dragged != "$whole" ]] || fail "dragging did not zoom"
	press ArrowRight
	page_holds "document.querySelector('.range').value > '$dragged'"
	press 0
	shows .range "$whole"
	nothing_was_injected
}

test_a_comparison_shows_verdicts_and_both_runs_in_either_theme() {
	frame_log 3000 10 100 >'<b>fast.csv'
	frame_log 3000 14 100 >slow.csv
	exits 0 "$culprit" compare '<b>fast.csv' slow.csv --html page.html
	open_page page.html
	shows '#figures' "<b>fast.csv"
	shows '#figures' "worse"
	canvas_has '#distribution' 0,114,178
	canvas_has '#timeline' 224,112,0
	click '#theme'
	canvas_has '#timeline' 86,180,233
	nothing_was_injected
}

browser_start "$scratch/browser"
trap 'browser_stop; rm -rf "$scratch"' EXIT
run_tests
