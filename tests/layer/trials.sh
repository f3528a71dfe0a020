# shellcheck shell=bash
# The placement of threads, and A/B runs.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit

ctl() {
	"$culprit" ctl --pid "$pid" "$@"
}

# Prints the distinct CPU affinities of a process's threads.
affinities() {
	sed -n 's/^Cpus_allowed_list:\t//p' "/proc/$1"/task/*/status | sort -u
}

test_placement_narrows_all_threads_and_is_undone() {
	local given number topology

	given=$(affinities $$)
	[[ $given == *[-,]* ]] || skip "it takes two processors"
	for number in $(seq 0 "${given##*[-,]}"); do
		topology=machine/sys/devices/system/cpu/cpu$number/topology
		mkdir -p "$topology"
		echo "$given" >"$topology/thread_siblings_list"
	done
	environment+=("CULPRIT_SENSORS_ROOT=$scratch/machine")
	options one_per_core,cache_die,ab_s=0.1
	start
	wait_for "the placement" holds 'events("placement") | length == 1'
	[[ $(affinities "$pid") == "${given%%[-,]*}" ]] || fail "the threads are on $(affinities "$pid")"
	ctl set one_per_core=off
	[[ $(affinities "$pid") == "$given" ]] || fail "the threads were left on $(affinities "$pid")"
	ctl set one_per_core=ab
	wait_for "side B's placement" holds 'events("placement") | any(.text | test("^On side B: .* one_per_core keeps"))'
	finish
	expect_log 'cache_die does nothing: .* one_per_core keeps one processor of each core: 1 of '
}

test_a_switch_under_test_is_measured_and_outlives_a_kill() {
	options switch.Heavy=ab,ab_s=0.25
	start --pace 5 --switch-cost 200
	wait_for "a verdict" holds 'events("ab") | any(.verdict == "b-slower")'
	expect_of "$(ctl status)" "the side" '.ab_side | IN("A", "B")'
	ctl set mode=off/full
	kill -KILL "$pid"
	reap
	expect "A B B A" '[events("ab")[] | select(.kind == "block").side][:8] | add | equals("ABBAABBA")'
	expect_log 'trial 2 begins.* 2 options change together'
	expect_log 'B is mode=full, switch.Heavy=on'
	expect_of "$("$culprit" report --json "$(recording)")" "both trials" \
		'.ab | length == 2 and .[0].mean_change.percent > 50 and .[1].verdict == "too-few-blocks"'
	"$culprit" report "$(recording)" >report.txt
	grep -q 'B  switch.Heavy=on: .* fps' report.txt || fail "the report lacks side B: $(<report.txt)"
}

test_the_limiter_and_the_hud_follow_the_sides() {
	options fps_limit=15/0,mode=off/full,ab_s=0.25
	start --pace 5
	wait_for_hud full
	wait_for_hud off
	wait_for "a verdict" holds 'events("ab") | any(.verdict == "b-faster")'
	finish
	expect "side A to be held to its limit" 'events("ab") | last | .kind == "end" and .a.fps < 16 and .b.fps > .a.fps'
}
