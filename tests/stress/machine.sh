# shellcheck shell=bash
# A bad machine costs one feature and one line, and the game runs on.
# shellcheck source=tests/stress/machines.sh
source "$(dirname "$0")/machines.sh"

use_disk() {
	use_mock screen
	environment+=("XDG_STATE_HOME=$disk")
}

fill_disk() {
	cat /dev/zero >>"$disk/filler" 2>/dev/null || true
}

bytes_of() {
	stat -c %s state/culprit/*/*/"$1" 2>/dev/null || echo 0
}

has_grown() {
	(($(bytes_of "$1") > $2))
}

# wait_for_growth FILE...
wait_for_growth() {
	local file

	for file; do
		wait_for "$file to grow" has_grown "$file" $(($(bytes_of "$file") + 8))
	done
}

is_summed_up() {
	jq -en "input.frames >= $summed_frames" state/culprit/*/*/recovered.json
}

# Waits while the game still runs, since on a loaded machine the exit does not wait for the recording.
wait_for_summary() {
	summed_frames=$(presents)
	wait_for "a summary of every frame so far" is_summed_up
}

# Checks that `culprit` opens all that was written, and finds no damage.
expect_readable() {
	local folder

	folder=$(recording)
	{
		"$culprit" report --json "$folder" >report.json &&
			{ [[ ! -e $folder/frames.csv ]] || "$culprit" report "$folder/frames.csv"; }
	} >/dev/null 2>complaints || fail "the recording cannot be read: $(<complaints)"
	# Without perf events, a driver's threads cannot be sampled.
	! grep -v 'could not be kept during the run' complaints || fail "the recording is damaged"
	jq -en "input.frames >= $summed_frames" report.json >/dev/null || fail "the report lacks frames"
}

is_full() {
	fill_disk
	[[ $(ctl record start 2>&1) == *'disk is full'* ]]
}

test_a_disk_that_fills_leaves_a_gap_and_the_recording_goes_on() {
	local round rounds

	in_namespaces
	use_disk
	rounds=$(sized 2 10)
	start_everything
	for ((round = 0; round < rounds; round++)); do
		wait_for_growth events.jsonl frames.csv samples.bin
		wait_for "the disk to be found full" is_full
		wait_presents $((20 + RANDOM % 40))
		rm "$disk/filler"
	done
	wait_for_growth events.jsonl frames.csv samples.bin
	take_capture
	wait_for_summary
	finish_everything 'No space left.*gap'
	expect "a message for each gap" "[events(\"message\")[] | select(.text | test(\"was full\"))] | length >= $rounds"
	expect_readable
	figure "the disk filled $rounds times; frames.csv has $(($(wc -l <"$(recording)/frames.csv") - 3)) of $(($(presents) - 1)) frames"
}

test_a_disk_that_stays_full_keeps_the_summary() {
	in_namespaces
	use_disk
	start_everything
	wait_for_growth frames.csv
	wait_for "the disk to be found full" is_full
	fill_disk
	! ctl capture 2>/dev/null || fail "a capture was said to be saved"
	wait_for_line capture
	expect_hud_lives
	wait_for_summary
	finish_everything 'No space left.*gap' 'cannot write a capture'
	expect_readable
}

test_a_disk_that_is_full_at_the_start_is_used_once_it_has_room() {
	in_namespaces
	use_disk
	fill_disk
	start_everything
	wait_for_line 'No space left'
	wait_for_hud full
	rm "$disk/filler"
	wait_for_growth events.jsonl frames.csv samples.bin
	take_capture
	wait_for_summary
	finish_everything 'begins when there is room'
	expect_readable
}

test_a_read_only_disk() {
	in_namespaces
	use_disk
	mount -o remount,bind,ro "$disk"
	start_everything
	wait_for_line 'Read-only'
	! ctl capture 2>/dev/null || fail "a capture was said to be saved"
	wait_for_hud full
	finish_everything 'Read-only file system.*not recorded'
}

test_a_limit_on_the_size_of_files() {
	use_mock headless
	# Some drivers keep their memory in files. So the size limit is set only once the game has all its memory, and the
	# HUD is off.
	options "$everything,mode=off"
	environment+=(VK_LOADER_DEBUG= MESA_SHADER_CACHE_DISABLE=true)
	launch env --default-signal "$game" --pace 10
	wait_for_growth frames.csv
	prlimit --pid "$pid" --fsize=$(($(bytes_of flight.bin) + 16000))
	wait_for_line 'cannot add.*File too large'
	wait_for_line 'cannot update.*File too large'
	summed_frames=1
	wait_for "a summary" is_summed_up
	kill -TERM "$pid"
	reap
	((status == 0)) || fail "the game ended with status $status"
	[[ -z $(grep '^culprit: ' err | sort | uniq -d) ]] || fail "a line came twice"
	expect_readable

	# A program that is left alone tells `culprit run` so on its own thread.
	truncate -s 1G notify
	environment+=("CULPRIT_NOTIFY_FILE=$scratch/notify")
	options deny=game
	launch prlimit --fsize=$((1 << 30)) env --default-signal "$game" --presents 3
	reap
	((status == 0)) || fail "the game that was left alone ended with status $status"
}

test_a_deleted_recording_frees_its_space() {
	use_mock screen
	start_everything
	wait_for_growth frames.csv samples.bin
	rm -r state
	wait_for_line 'was deleted'
	! ctl capture 2>/dev/null || fail "a capture was said to be saved"
	expect_hud_lives
	[[ -z $(find "/proc/$pid"/task/*/fd -lname "$scratch/state/*/*/*/* (deleted)" 2>/dev/null) ]] ||
		fail "deleted files are still open"
	finish_everything 'was deleted'
	[[ ! -e state ]] || fail "the folder came back"
}

test_a_stalled_disk_delays_only_the_recording() {
	use_mock screen
	environment+=("$bad_machine" "BAD_STALL=$scratch/stall")
	start_everything
	wait_for_growth frames.csv
	touch stall
	expect_hud_lives
	wait_for_line 'has not answered'
	for _ in $(seq "$(sized 1 60)"); do wait_presents 10; done
	rm stall
	wait_for_summary
	finish_everything 'has not answered'
	expect_readable
	awk -F, 'NR > 3 && $17 != NR - 2 { exit 1 }' "$(recording)/frames.csv" || fail "frames.csv has a gap"
	figure "none of $summed_frames frames was lost; at a pace of 10 ms the game's longest took $(jq -s '.[10:] | map(.ns) | max / 1e6 | round' presents.jsonl) ms"
}

test_a_disk_that_never_answers_lets_the_game_exit() {
	use_mock screen
	environment+=("$bad_machine" "BAD_STALL=$scratch/stall")
	options "$everything"
	touch stall
	start
	wait_for_hud full
	kill -TERM "$pid"
	reap
	((status == 0)) || fail "the game ended with status $status"
}

start_with_hung_font() {
	use_mock screen
	environment+=("$bad_machine" "BAD_FILE=$scratch/far.ttf")
	options "font=$scratch/far.ttf"
	start
	wait_for "the font to be opened" test -e hung
}

# The game destroys its device and exits before Culprit would give up on the font, so Culprit writes no line.
test_a_font_on_a_hung_mount_lets_the_game_exit() {
	start_with_hung_font
	finish
}

test_a_font_on_a_hung_mount_is_given_up() {
	start_with_hung_font
	wait_for_hud fps
	finish 'far.ttf: its disk has not answered'
}

# play_with_stderr SHELL_CODE: runs that code just before the game. A bad option makes Culprit write a line on the
# game's own thread, and a missing font makes it write one on the painter thread.
play_with_stderr() {
	use_mock screen
	options "colour=red,font=$scratch/missing.ttf,mode=full"
	environment+=(VK_LOADER_DEBUG=)
	launch bash -c "$1"'; exec env --default-signal "$@"' - "$game" --size "$view" --background "$background" --pace 10 \
		--log presents.jsonl
	wait_for_hud full
	wait_for "the lines to be recorded" holds 'events("message") | map(.text) | any(test("colour")) and any(test("missing"))'
	kill -TERM "$pid"
	reap
	((status == 0)) || fail "with $1, the game ended with status $status"
	jq -es 'length > 0' presents.jsonl >/dev/null || fail "with $1, a line went to a file of the game's"
}

test_a_stderr_that_is_stalled_or_closed() {
	mkfifo pipe
	play_with_stderr 'exec 3<>pipe; dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null; exec 2>pipe'
	play_with_stderr 'exec 3<>pipe 2>pipe 3<&-'
	play_with_stderr 'exec 2>&-'
	truncate -s 1G long
	play_with_stderr 'exec 2>>long; ulimit -f 1048576'
}

test_no_home() {
	local nobody=()

	use_mock screen
	environment+=(HOME= XDG_CONFIG_HOME= XDG_STATE_HOME= XDG_DATA_HOME= XDG_RUNTIME_DIR=)
	start_everything
	wait_for_hud full
	finish_everything 'needs HOME'

	# The home lies below a regular file, since root could make any other home.
	environment+=("HOME=$scratch/silence/home")
	start_everything
	wait_for_line 'not recorded'
	wait_for_hud full
	finish_everything 'not recorded'

	nobody=(unshare --map-user=54321 --map-group=54321 env -u HOME)
	"${nobody[@]}" true 2>/dev/null || return 0
	launch "${nobody[@]}" "$culprit" run -- "$game" --presents 50 --pace 10
	reap
	((status == 0)) || fail "as a user with no name, the status was $status"
	grep -q '[0-9] frames' err || fail "as a user with no name, there was no summary"
	figure "a user with no home and no name gets the summary"
}

# launch_with_descriptors SPARE GAME_OPTION...: limits the game to 64 descriptors, of which it holds all but SPARE.
launch_with_descriptors() {
	# shellcheck disable=SC2016 # For the inner shell.
	launch bash -c 'for ((n = 3; n < 64 - $0; n++)); do eval "exec $n</dev/null"; done; ulimit -n 64; exec "$@"' "$1" \
		"$game" --size "$view" --background "$background" --pace 10 --log presents.jsonl "${@:2}"
}

test_the_game_keeps_its_last_descriptor() {
	local spare

	environment+=("$bad_machine" CULPRIT=0 MESA_SHADER_CACHE_DISABLE=true)
	for ((spare = 2; spare < 20; spare++)); do
		launch_with_descriptors $spare --presents 3
		reap
		((status != 0)) || break
	done
	environment+=(CULPRIT=1)
	options "$everything,trace"
	launch_with_descriptors $spare
	wait_for_hud full
	wait_for "the control channel" ctl status
	prlimit --pid "$pid" --nofile=$((64 - spare))
	take_capture
	focus 'Test game'
	xdotool keydown Shift_R key F6 keyup Shift_R
	wait_for_hud off
	wait_for_summary
	finish_everything
	! grep '^bad machine' err || fail "the game could have lost a descriptor"
	expect_readable
	figure "all works with the $spare descriptors that the bare game needs, and then with none left"
}

test_each_thread_that_cannot_start_costs_a_line() {
	local count lines

	options "$everything"
	environment+=("$bad_machine")
	for count in $(sized "0 1 $((2 + RANDOM % 5))" "$(seq 0 7)"); do
		environment+=("BAD_THREADS=$count")
		start
		wait_for_line 'cannot start a thread'
		wait_presents 20
		kill -TERM "$pid"
		reap
		mapfile -t lines < <(grep -o '^culprit: .* is off: cannot start a thread' err | sort -u)
		forget_other_lines
		expect_clean_end "${lines[@]}"
		((count > 0 || ${#lines[@]} == 1)) || fail "with no thread at all, there were ${#lines[@]} lines"
		figure "with $count threads: ${#lines[@]} features off"
	done
}

# The limits leave room for the game's heap to grow a little, but not for a thread's stack. The lowest leaves no room
# for a picture either.
test_no_address_space_left() {
	local used_kib spare_kib

	ulimit -s 8192 2>/dev/null || skip "stacks cannot have their usual size"
	use_mock headless
	everything=mode=full,record
	for spare_kib in $(sized 7000 "7000 3000 1000"); do
		start_everything
		wait_for_growth frames.csv
		used_kib=$(awk '/^VmSize/ { print $2 }' "/proc/$pid/status")
		prlimit --pid "$pid" --as=$(((used_kib + spare_kib) * 1024))
		ctl set profile=on || true
		wait_for_line 'the profile is off'
		ctl capture >/dev/null 2>&1 || true
		wait_for_line capture
		wait_for_summary
		kill -TERM "$pid"
		reap
		((status == 0)) || fail "with $spare_kib KiB to spare, the game ended with status $status"
		expect_readable
		figure "with $spare_kib KiB to spare: $(grep -c '^culprit: ' err) lines"
	done
}

test_a_game_that_loses_its_x_server_ends_as_it_would_without_us() {
	local ends=() CULPRIT

	options "$everything"
	for CULPRIT in 0 1; do
		environment+=("CULPRIT=$CULPRIT")
		# Whether the game's own next write meets a SIGPIPE is a matter of timing.
		launch env --ignore-signal=PIPE "$game" --pace 10 --log presents.jsonl
		wait_presents 3
		((CULPRIT == 0)) || wait_for_summary
		kill "$xvfb_pid"
		wait "$xvfb_pid" || true
		rm display
		xvfb_pid=
		reap
		ends+=("$status")
	done
	((ends[0] == ends[1])) || fail "the game ended with status ${ends[1]}, and without Culprit with ${ends[0]}"
	expect_readable
}

has_thread() {
	[[ $(culprit_threads) == *"$1"* ]]
}

lacks_thread() {
	! has_thread "$1"
}

test_an_x_server_that_only_we_lose_costs_the_hotkeys() {
	local games_display ours number

	open_display
	games_display=$DISPLAY
	mkfifo our_display
	Xvfb -displayfd 3 -nolisten tcp -noreset "${xvfb_options[@]}" 3>our_display >/dev/null 2>&1 &
	ours=$!
	read -r -t $DEADLINE_S number <our_display
	environment+=("$bad_machine" "BAD_DISPLAY=$games_display" "DISPLAY=:$number")
	start_everything
	wait_for_hud full
	wait_presents 50
	kill "$ours"
	wait_for "the keys' thread to end" lacks_thread culprit-keys
	expect_hud_lives
	finish_everything 'hotkeys are off'
}
