#!/usr/bin/env bash
# `culprit compare`. The arithmetic is tested in tests/unit/core/compare.c.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# log NAME MEAN_MS SEED [CAUSE]: 2,000 uneven frames. With a cause, one in 50 is slow for it.
log() {
	awk -v mean="$2" -v x="$3" -v cause="${4-}" 'BEGIN { print "fps,frametime,elapsed,frame,cause"
		for (i = 2; i < 2002; i++) {
			x = (x * 16807) % 2147483647; slow = cause != "" && i % 50 == 0
			ms = mean * (0.9 + 0.2 * x / 2147483647) + 40 * slow; t += ms
			printf "%.3f,%.4f,%.0f,%d,%s\n", 1000 / ms, ms, t * 1e6, i, slow ? cause : "" } }' >"$1"
}

change() {
	echo "(.sides[$1] | (.figures + .causes)[] | select(.name == \"$2\") | .change)"
}

test_like_runs_have_no_sure_difference() {
	log a 10 1 && log b 10 2
	exits 0 "$culprit" compare a b --fail-over 0
	has stdout "b against a: no sure difference"
	lacks stdout Warnings
}

test_each_later_run_is_measured_against_the_first() {
	log a 10 1 && log b 11 2 && log c 8 3
	exits 0 "$culprit" compare a b c --json
	json_holds "$(change 1 mean_ms) | .verdict == \"worse\" and .percent_low < 10 and .percent_high > 10"
	json_holds "$(change 2 fps) | .verdict == \"better\" and .percent_low < 25 and .percent_high > 25 and .low > 20"
	json_holds '.sides[0].figures[0] | .low < .value and .value < .high and has("change") == false'
}

test_the_limit_fails_only_what_is_surely_over_it() {
	log a 10 1 && log b 11 2 && log c 10 3 pipeline
	exits 1 "$culprit" compare a b --fail-over 5% --html page.html
	has stderr "mean frame time of b is at least"
	has page.html "<html"
	exits 0 "$culprit" compare a b --fail-over 10
	exits 0 "$culprit" compare b a --fail-over 5
	exits 1 "$culprit" compare a c --fail-over 50 --json
	has stderr "p99 frame time of c"
	json_holds ".fail_over.failed and $(change 1 pipeline).verdict == \"worse\" and (.sides[0].causes | length) == 1"
}

test_groups_count_how_their_runs_differ() {
	log a1 10 1 && log a2 11 2 && log a3 12 3 && log b1 10.5 4 && log b2 11.5 5 && log b3 12.5 6
	exits 0 "$culprit" compare a1 a2 a3 --vs b1 b2 b3 --fail-over 0 --json
	json_holds "[.sides[].runs | length] == [3, 3] and $(change 1 fps).verdict == \"no sure difference\""
}

test_unlike_and_short_sources_are_warned_of() {
	log a 10 1 pipeline
	cut -d, -f1-3 a | sed -n 1,100p >b
	exits 0 "$culprit" compare a b
	has stdout "b is short"
	has stdout "different sources, frames.csv and a MangoHud log"
	lacks stdout pipeline
}

test_wrong_calls_and_runs_without_frames() {
	log a 10 1
	exits 2 "$culprit" compare a
	exits 2 "$culprit" compare a a --vs
	exits 2 "$culprit" compare --vs a a
	exits 2 "$culprit" compare a a --fail-over -1
	exits 1 "$culprit" compare a a --html a
	"$recorder" out quake exit
	exits 1 "$culprit" compare a out
	has stderr "no frames to compare"
}

test_a_run_dated_in_the_future_hides_no_other() {
	mkdir -p out/z/9999
	echo '{"type":"start","format":1,"game":"old","started":"2999-01-02T03:04:05+00:00"}' >out/z/9999/events.jsonl
	exits 0 "$culprit" report --json out
	json_holds '.game == "old"'
	"$recorder" out quake record
	exits 0 "$culprit" report --json out
	json_holds '.game == "quake"'
	has stderr "out/z/9999 is dated in the future"
	exits 0 "$culprit" compare --json out out
	json_holds '.sides[].runs[].path | startswith("out/quake/")'
	exits 0 "$culprit" list --paths out
	same "$(tail -n 1 stdout)" "$(echo out/quake/*)"
}

run_tests
