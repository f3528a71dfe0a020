#!/usr/bin/env bash
# `culprit run`, with shell scripts as games.
# shellcheck disable=SC2016 # The scripts expand their own variables.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

verdict="23 stutters cost 1.0 s. 79% of that was pipeline compiles"

await() {
	local try
	for ((try = 0; try < 200; try++)); do
		grep -qs "$2" "$1" && return
		sleep 0.05
	done
	fail "$1 never had '$2'"
}

test_the_command_keeps_its_streams_arguments_and_status() {
	exits 7 "$culprit" run sh -c 'cat; echo "$CULPRIT $1"; exit 7' sh --help <<<input
	same "$(<stdout)" $'input\n1 --help'
	has stderr "no frame was presented"
	same "$(ls tmp)" ""
	DISABLE_CULPRIT=1 exits 0 "$culprit" run true
	has stderr "DISABLE_CULPRIT is set"
}

test_the_command_inherits_nothing_of_ours() {
	local show='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
	exits 0 env --ignore-signal=CHLD,HUP bash -c "$show"
	mv stdout plain
	exits 0 env --ignore-signal=CHLD,HUP "$culprit" run bash -c "$show"
	same "$(<stdout)" "$(<plain)"
	exits 3 env --ignore-signal=CHLD "$culprit" run sh -c 'exit 3'
}

test_a_command_that_cannot_start_is_127_or_126() {
	exits 127 "$culprit" run -- ./game
	same "$(<stderr)" "culprit: cannot run ./game: No such file or directory"
	exits 127 "$culprit" run -- PROTON_LOG=1 true
	has stderr "a variable goes before"
	echo 'exit 5' >game
	exits 126 "$culprit" run -- ./game
	chmod +x game
	exits 5 "$culprit" run -- ./game
}

test_options_follow_those_already_set() {
	CULPRIT_CONFIG=mode=off,position=top-right \
		exits 0 "$culprit" run -o mode=full -o "font=/a\\" -o output_dir=/b,c --option trace -- "$culprit" config
	has stdout "mode = full"
	has stdout "position = top-right"
	has stdout "font = /a\\ "
	has stdout "output_dir = /b,c"
	has stdout "trace = on"
}

test_the_loader_is_led_to_the_layer_beside_the_program() {
	mkdir -p prefix/bin prefix/share/vulkan/implicit_layer.d
	cp "$culprit" prefix/bin
	ln -s prefix/bin/culprit link
	exits 0 ./link run printenv XDG_DATA_DIRS VK_ADD_IMPLICIT_LAYER_PATH
	has stdout "$PWD/prefix/share:/usr/local/share:/usr/share:$PWD/prefix/share/. "
	has stdout " $PWD/prefix/share/vulkan/implicit_layer.d"

	# A folder that also holds drivers must be listed only once.
	mkdir prefix/share/vulkan/icd.d
	XDG_DATA_DIRS=/mine exits 0 ./link run printenv XDG_DATA_DIRS
	same "$(<stdout)" "/mine:$PWD/prefix/share"
	XDG_DATA_DIRS=$PWD/prefix/share/:/mine exits 0 ./link run printenv XDG_DATA_DIRS
	same "$(<stdout)" "$PWD/prefix/share/:/mine"

	rm -r prefix/share
	exits 0 ./link run true
	has stderr "layer was not found"
}

test_each_run_of_a_launcher_is_summed_up_and_no_other() {
	exits 0 "$culprit" run sh -c '"$recorder" out menu exit & "$recorder" out "it is" exit &
		env -u CULPRIT_NOTIFY_FILE "$recorder" out stranger exit; wait'
	has stderr "menu ran 3,000 frames in 1 min 0 s: 50.0 fps, 1% low 40.0 fps"
	has stderr "$verdict on thread render."
	has stderr "culprit report 'out/it is/"
	lacks stderr stranger
	same "$(<stdout)" ""
}

test_a_summary_needs_no_folder() {
	exits 0 "$culprit" run "$recorder" "" quake exit
	has stderr "$verdict"
	lacks stderr "culprit report"
	touch file
	exits 137 "$culprit" run "$recorder" file/out quake kill
	has stderr "cannot write to output_dir"
	has stderr "$verdict"
}

test_the_game_runs_even_if_no_summary_can_come_back() {
	TMPDIR=$PWD/missing exits 0 "$culprit" run "$recorder" out quake exit
	has stderr "no summary will follow"
	lacks stderr "no frame"
	exits 0 "$culprit" report out
}

test_a_death_by_signal_is_passed_on() {
	# xargs exits with 125 if its command was killed by a signal, which sets that apart from an exit status above 128.
	exits 125 xargs "$culprit" run "$recorder" out quake <<<kill
	has stderr "$verdict"
	has stderr "signal 9"
}

test_signals_sent_to_culprit_reach_the_game() {
	local signal status
	for signal in TERM HUP INT; do
		rm -f stdout
		env --default-signal "$culprit" run "$recorder" out quake wait >stdout 2>stderr &
		await stdout ready
		kill -s "$signal" $!
		status=0
		wait $! || status=$?
		same "$(kill -l "$status")" "$signal"
		has stderr "$verdict"
	done
}

test_ctrl_c_on_a_terminal_ends_the_game_and_still_reports() {
	exits 130 env --default-signal SHELL=/bin/sh script -qec 'exec "$culprit" run "$recorder" out quake wait' /dev/null < <(
		await stdout ready
		printf '\003'
		await stdout "culprit report"
	)
	has stdout "$verdict"
}

run_tests
