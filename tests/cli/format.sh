#!/usr/bin/env bash
# A recording of format 1, which every version must open. The recording is never changed.
# It has 300 frames of 20 ms, but for one of 84 ms and one of 60 ms, and ends in a crash.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

recording=$(realpath "$(dirname "$0")/format-1")

# report ARGUMENT...: with no warning.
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

run_tests
