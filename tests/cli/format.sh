#!/usr/bin/env bash
# Recordings, options and flags of format 1, which every version must take. The files format-1* and layout-2 are never
# changed.
# The first recording has 300 frames of 20 ms, but for one of 84 ms and one of 60 ms, and ends in a crash.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

recording=$(realpath "$(dirname "$0")/format-1")

# report ARGUMENT...: runs `culprit report`, which must print no warning.
report() {
	exits 0 "$culprit" report "$@"
	same "$(cat stderr)" ""
}

test_the_events_give_their_figures() {
	report --json "$recording"
	json_holds '.format == 1 and .game == "harbour" and .reason == "crash" and .frames == 300 and .seconds == 6.104'
	json_holds '.fps == 49.148 and .low_1 == 50 and .low_1_avg == 18.293 and .max_ms == 84 and .over_50 == 2'
	json_holds '.causes == {pipeline: {count: 1, ms: 64}, file: {count: 1, ms: 40}}'
	json_holds '[.slow[] | [.frame, .cause]] == [[101, "pipeline"], [201, "file"]]'
	json_holds '.slow[0] | [.spans[].kind] == ["zone", "call", "batch"] and .threads[0].parts.pipeline == 64'
	json_holds '.slow[0].work.marks[0].name == "chunks"'
	json_holds '[.segments[] | [.name, .frames]] == [["boss fight", 70]]'
}

test_the_text_tells_of_every_kind_of_event() {
	local words
	report "$recording"
	for words in "2 stutters" "boss fight" docks sockets 1,095 SIGSEGV libharbour.so captures/1 "the font is missing"; do
		has stdout "$words"
	done
}

test_the_recovered_summary_stands_in_for_the_crash() {
	cp -r "$recording" run
	grep -v '"crash"' "$recording/events.jsonl" >run/events.jsonl
	report --json run
	json_holds '.reason == "recovered" and .frames == 270'
}

test_frames_csv_and_the_flight_recorder_each_give_the_frames() {
	local other
	for other in flight.bin frames.csv; do
		cp -r "$recording" "without-$other"
		rm "without-$other/$other"
		report --json "without-$other" --from 2.01 --to 4.11
		json_holds '.frames == 101 and .max_ms == 84 and .causes.pipeline.count == 1 and .causes.file.count == 1'
	done
}

test_the_capture_opens() {
	report --json "$recording/captures/1"
	json_holds '.frames == 119 and .max_ms == 84'
}

test_the_page_and_the_trace_are_made() {
	report "$recording" --html page.html
	has page.html "boss fight"
	report "$recording" --trace trace.json
	has trace.json vkCreateGraphicsPipelines
}

test_zones_and_counters_give_their_figures() {
	exits 0 "$culprit" report --json "$recording-zones"
	json_holds '(.zones[2] | .path == ["scene", "Shadows", "blur"] and .gpu_ms == 100) and .counters.draws == 310.5'
	json_holds '.cpu_zones[0].waiting == {file: 140, lock: 10} and .reason == "recovered" and .frames == 3000'
}

test_samples_and_waits_give_their_figures() {
	exits 0 "$culprit" report --json "$recording-zones"
	json_holds '[.sampling.threads[] | [.name, .samples]] == [["main", 40], ["loader", 10]]'
	json_holds '.functions[0] | .name == "harbour+0x2000" and .slow.self == 35 and .ipc == 2.5 and .cache_miss_percent == 5'
	json_holds '.locks[0] | .total_ms == 60 and .holders[0].stack == ["harbour+0x3000", "harbour+0x1000"]'
}

# In layout-2, flight.bin has 260 frames, one of them slow, and samples.bin has a wait at a lock.
test_the_binary_files_of_layout_2_open() {
	local folder=${recording%/*}/layout-2
	report --json "$folder/flight.bin"
	json_holds '.frames == 260 and .causes == {file: {count: 1, ms: 20}}'
	exits 0 "$culprit" report --json "$folder"
	json_holds '.locks[0].total_ms == 30'
}

test_a_cause_of_a_later_version_is_unattributed_with_a_warning() {
	cp -r "$recording" run
	sed 's/"pipeline"/"sunspots"/g' "$recording/events.jsonl" >run/events.jsonl
	exits 0 "$culprit" report run
	has stderr 'does not know, "sunspots"'
	has stdout "of that was of unknown cause"
	lacks stdout "pipeline compiles"
}

test_every_option_keeps_its_value() {
	CULPRIT_CONFIG_FILE=$recording.ini exits 0 "$culprit" config harbour
	same "$(cat stderr)" ""
	same "$(grep ' = ' "$recording.ini" | grep -vxFf stdout)" ""
}

test_every_command_keeps_its_flags() {
	local words flag
	while read -ra words; do
		exits 0 "$culprit" "${words[0]}" --help
		for flag in "${words[@]:1}"; do
			grep -qE -- "$flag( |=|$)" stdout || fail "${words[0]} has lost $flag"
		done
	done <"$recording.flags"
}

run_tests
