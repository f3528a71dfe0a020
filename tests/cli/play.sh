#!/usr/bin/env bash
# Loads, absences, freezes and slowdowns of a recording, in `compare`, in a range, and in its frames.csv alone.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

begin() {
	mkdir run
	echo '{"type":"start","format":1}' >run/events.jsonl
	echo fps,frametime,elapsed,frame,cause >run/frames.csv
	t_ms=0 frame=1
}

# frames COUNT MS [CAUSE]
frames() {
	local i
	for ((i = 0; i < $1; i++)); do
		echo "$((1000 / $2)),$2,$((t_ms += $2))000000,$((++frame)),${3-}"
	done >>run/frames.csv
}

# event TYPE FIELDS: writes an event timed at the end of the last frame.
event() {
	echo "{\"type\":\"$1\",\"t\":${t_ms}e-3,$2}" >>run/events.jsonl
}

# slow MS CAUSE [PHASE]: a frame and its event.
slow() {
	frames 1 "$1" "$2"
	event slow "\"frame\":$frame,\"ms\":$1,\"usual_ms\":20,\"cause\":\"$2\",\"phase\":\"${3-}\""
}

# episode PHASE FIRST_FRAME FRAMES SECONDS [FIELDS]
episode() {
	event episode "\"phase\":\"$1\",\"first_frame\":$2,\"frames\":$3,\"seconds\":$4${5:+,$5}"
}

# compares RUN FRAMES STUTTERS LOST_MS: the expected figures are totals, not rates per minute.
compares() {
	exits 0 "$culprit" compare --json "$1" "$1"
	same "$(jq -r '.sides[0] | .runs[0] as $run | [$run.frames, (.figures[] | select(.name | endswith("per_min")) |
		.value * $run.seconds / 60 | round)] | join(" ")' stdout)" "${*:2}"
}

test_the_first_frames_after_a_load_are_no_stutters_though_they_are_marked() {
	begin
	frames 600 2
	frames 20 200 file
	episode loading 602 20 4
	frames 24 20 cpu
	frames 576 20
	compares run 1200 0 0
	exits 0 "$culprit" report --json run/frames.csv
	json_holds '.causes | keys == ["file"]'
}

test_slow_frames_in_a_row_that_were_logged_stay_stutters() {
	begin
	frames 300 20
	for _ in {1..30}; do
		slow 40 cpu
	done
	frames 300 20
	compares run 630 30 600
}

test_a_slowdown_costs_what_its_event_says() {
	begin
	frames 300 20
	frames 24 40 pipeline
	frames 276 40
	episode slowdown 302 300 12 '"usual_ms":20,"lost":{"pipeline":6000}'
	frames 300 20
	compares run 900 0 6000
}

test_a_freeze_at_the_end_counts() {
	begin
	frames 300 20
	slow 3020 file frozen
	episode frozen 302 1 3.02
	compares run 300 1 3000
}

test_a_stop_does_not_move_a_load() {
	begin
	frames 300 20
	frames 5 200 file
	slow 5000 stopped
	frames 5 200 file
	episode loading 302 10 2
	frames 300 20
	compares run 600 0 0
}

test_slow_frames_whose_events_were_left_out_still_count() {
	begin
	frames 300 20
	frames 1 120 file
	frames 300 20
	event summary '"scope":"run","reason":"exit","frames":601,"causes":{"file":{"count":1,"ms":100}}'
	compares run 601 1 100
}

test_a_range_counts_all_of_an_absence() {
	begin
	frames 300 20
	slow 1020 sleep away
	frames 2 1020 sleep
	episode away 302 3 3.06
	frames 300 20
	slow 1000 sleep away
	frames 9 1000 sleep
	episode away 605 10 10
	frames 300 20
	compares run 900 0 0
	exits 0 "$culprit" report --json --to 12 run
	json_holds '.causes.sleep == {count: 3, ms: 3000}'
	exits 0 "$culprit" report --json --from 12 run
	json_holds '.slowdowns | length == 1 and .[0].frames == 10'
}

test_a_range_knows_that_the_game_outlived_a_fault() {
	begin
	frames 300 20
	event crash '"signal":11'
	event summary '"scope":"run","reason":"crash","frames":300'
	frames 300 20
	event summary '"scope":"run","reason":"exit","frames":600'
	exits 0 "$culprit" report --from 5 --to 7 run
	has stdout "had a fault at 6.0 s with signal 11, and went on for 300 frames."
}

run_tests
