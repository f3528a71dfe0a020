# shellcheck shell=bash
# What slow frames and the frame rate are blamed on. A noisy machine adds slow frames of its own, so the tests look
# only at those that they planted.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

# expect_named CAUSE FRAME
expect_named() {
	expect "frame $2 to be blamed on $1" "slow_frame($2) | blames(\"$1\") and .parts.$1 > .ms / 4"
	expect "the summary to count it" "run_summary.causes.$1 | .count >= 1 and .ms > 50"
	expect_log "$2.*$1|$1.*$2"
}

# On a crowded machine a spinning game loses its processor, and the stall is then rightly named `preempted`. The game's
# own CPU clock tells which happened. This function may skip the test, so it must be the last check.
expect_cpu_named() {
	local own

	own=$(jq -c "select(.frame == $1)" presents.jsonl)
	expect "the CPU time that the game measured, $own" "slow_frame($1) | .parts.cpu / ($own.cpu_ns / 1e6) | near(1; 0.25)"
	if [[ $(jq '.cpu_ns > .ns * 0.6' <<<"$own") == false ]]; then
		expect "frame $1 to be blamed on running or on waiting to" "slow_frame($1) | blames(if .cause == \"cpu\" then .cause else \"preempted\" end)"
		skip "the other checks passed, but the machine is too busy to plant a cpu stall: $own"
	fi
	expect_named cpu "$1"
}

test_waits_that_time_out_on_no_work_are_sleep() {
	options mode=off
	play --presents 50 --pace 8 --stall timeouts:40:300
	expect_named sleep 40
}

test_idle_waits_are_waits_for_the_gpu() {
	local wait

	for wait in queue device; do
		play --presents 70 --pace 5 --wait $wait --stall gpu:60:300
		expect_named gpu 60
	done
}

# Drivers differ in the call that they block in, so the slow frame is one of the few that follow.
expect_unawaited_gpu_stall_named() {
	play --presents 80 --pace 5 --stall gpu:60:400
	expect "the GPU to be blamed" 'events("slow") | map(select(.frame >= 60 and .frame <= 64)) | max_by(.ms) | blames("gpu")'
}

test_a_gpu_stall_inside_the_present_is_named_by_timestamps() {
	options gpu_timing=on
	expect_unawaited_gpu_stall_named
}

test_a_gpu_stall_inside_the_present_is_named_by_fences() {
	options gpu_timing=off
	expect_unawaited_gpu_stall_named
}

test_a_stall_is_named_among_busy_threads() {
	play --presents 100 --pace 8 --threads 3 --stall resource:80:400
	expect_named resource 80
}

test_a_compile_is_described_by_its_count_name_and_cache() {
	play --presents 70 --pace 8 --name-pipelines --debug-utils --stall pipeline:60:300
	# shellcheck disable=SC2016 # A variable of jq's.
	expect "its detail" 'slow_frame(60) | .work.pipelines_blocking.count as $n | .detail
		| test("^\($n) pipelines?, .*for \"bulky <b>\", \($n) of \($n) missed the pipeline cache .the game passed none") or error(.)'
}

# mpv does this. The loader then has the naming function from the instance, and the device lacks it.
test_a_game_may_name_objects_without_enabling_the_extension() {
	environment+=(VK_INSTANCE_LAYERS=)
	launch_game --presents 70 --pace 8 --name-pipelines --stall pipeline:60:300
	reap
	((status == 0)) || fail "the game ended with status $status"
	expect_named pipeline 60
}

test_thousands_of_calls_in_a_frame_are_all_counted() {
	play --presents 70 --pace 8 --stall resource:60:300
	expect "as many maps as allocations and new buffers" 'run_summary.work
		| [.allocations.count, .maps.count, .resources.count] | (min | between(20; infinite)) and (unique | length | equals(1))'
}

test_with_proc_closed_the_hooks_still_name_causes() {
	local problems=("thread watch is off")

	chmod a+rwx .
	umask 0
	launch_game --presents 130 --pace 8 --non-dumpable --stall pipeline:60:400 --stall cpu:100:400
	reap
	# Root has taken another file-system uid, and so does not own its control folder.
	((EUID != 0)) || problems+=("ctl. is off")
	expect_clean_end "${problems[@]}"
	expect_named pipeline 60
	expect_cpu_named 100
}

# expect_bound BOUND GAME_OPTION...
expect_bound() {
	play --presents 60 --size 64x64 "${@:2}"
	expect "the game to be bound by $1" "run_summary.bound | equals(\"$1\")"
}

test_a_game_that_sleeps_is_bound_by_its_pace() {
	expect_bound pace --pace 20
}

test_a_game_that_computes_is_bound_by_the_cpu() {
	expect_bound cpu --cpu 40
}

test_a_game_that_keeps_the_gpu_busy_is_bound_by_it() {
	options gpu_timing=on
	expect_bound gpu --gpu 30
	options gpu_timing=off
	expect_bound gpu --gpu 30 --wait fence
}

test_a_frame_generators_cadence_is_no_stutter() {
	options mode=off
	play --presents 340 --size 64x64 --pace 1,17 --stall pipeline:320:300
	expect "its 17 ms frames not to be slow" 'events("slow") | map(select(.frame > 60 and .ms < 18)) | length | between(0; 10)'
	expect_named pipeline 320
}

test_a_lasting_change_of_rate_becomes_the_usual() {
	play --presents 290 --pace 8 --change 150:30 --stall cpu:280:300
	expect "its 30 ms frames not to stay slow" 'events("slow") | map(select(.frame > 250 and .ms < 33)) | length | between(0; 3)'
	expect "one slowdown" 'events("episode") | any(.phase == "slowdown" and (.first_frame | between(135; 165)) and .frames > 50)'
	expect "the new usual" 'slow_frame(280).usual_ms | near(30; 5)'
}
