# shellcheck shell=bash
# What every layer test uses: an isolated environment, the game under Culprit, and checks. docs/testing.md has the
# outline.

build_dir=$(realpath "${BUILD_DIR:?}")
tests_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
DEADLINE_S=30
readonly SKIP=77
# shellcheck disable=SC2034 # For the tests.
readonly CULPRIT_LAYER=VK_LAYER_CULPRIT_overlay
readonly VALIDATION_LAYER=VK_LAYER_KHRONOS_validation

# A test may change these before it starts a program. `environment` is for env(1), so later entries win.
environment=(CULPRIT=1 "VK_INSTANCE_LAYERS=$VALIDATION_LAYER")
game=$build_dir/tests/game/game
layer_prefix=$build_dir
layer_library=$build_dir/layer/libVkLayer_culprit.so
view=640x480
background=336699
headless=
# GLX loads a whole OpenGL driver into the X server, which is most of its start.
xvfb_options=(-extension GLX)
# The command prefix for each program. use_sanitizer sets it.
sanitized=()

# shellcheck source=tests/sanitizer/harness.sh
source "$tests_dir/../sanitizer/harness.sh"

# The test's environment

fail() {
	echo "FAILED: $*"
	if [[ -f out ]]; then
		echo "while running: $command_line"
		head -n 20 out
		grep -Ev '^(\[Vulkan Loader\]|LAYER|INFO|DEBUG|WARNING \| LAYER)' err | head -n 20 || true
	fi
	exit 1
}

skip() {
	echo "skipped: $*"
	exit $SKIP
}

# poll WHAT COMMAND...: repeats the command in this shell until it succeeds. Waiting is most of a test, so this starts
# no process: the pause is a read from a pipe that nothing writes to.
poll() {
	local deadline=$((SECONDS + DEADLINE_S)) output=

	until "${@:2}"; do
		((SECONDS < deadline)) || fail "waited in vain for $1: $output"
		[[ -z ${pid:-} ]] || ! has_ended "$pid" || fail "the program ended before $1: $output"
		read -r -t 0.05 <>"$scratch/silence" || true
	done
}

keep_output() {
	output=$("$@" 2>&1)
}

# wait_for WHAT COMMAND...: repeats the command until it succeeds. Shows its last output if it never does.
wait_for() {
	poll "$1" keep_output "${@:2}"
}

has_ended() {
	local stat

	read -r stat 2>/dev/null <"/proc/$1/stat" || return 0
	[[ ${stat##*) } == Z* ]]
}

tear_down() {
	local job

	# Xvfb gets the chance to remove its socket.
	for job in $(jobs -p); do
		if [[ $job == "${xvfb_pid:-}" ]]; then kill "$job"; else kill -KILL "$job"; fi
	done 2>/dev/null || true
	wait 2>/dev/null
	if [[ -n ${TEST_KEEP:-} ]]; then echo "kept $scratch"; else rm -rf "$scratch"; fi
}

# The loader sees the build's manifests, the validation layer and the spy: no other layer of this machine.
choose_vulkan_stack() {
	local prefix=${TEST_VULKAN_PREFIX:-/usr} layers=$scratch/share/vulkan/explicit_layer.d
	local validation=$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
	local drivers=("$prefix"/share/vulkan/icd.d/lvp_icd*.json)

	[[ -f $validation ]] || fail "the validation layer is not installed: $validation"
	mkdir -p "$layers"
	ln -s "$validation" "$build_dir/tests/layer/spy.json" "$layers"
	stack=(
		"VK_ICD_FILENAMES=${TEST_VULKAN_DRIVER:-$(IFS=: && echo "${drivers[*]}")}"
		"LD_LIBRARY_PATH=${TEST_VULKAN_PREFIX:+$prefix/lib}"
		"PATH=$prefix/bin:$PATH"
		VK_LOADER_DEBUG=layer
	)
	# Older validation layers ignore the newer setting, and newer ones warn of the older.
	if grep -q '"key" *: *"validate_sync"' "$validation"; then
		stack+=(VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true)
	else
		stack+=("VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT")
	fi
}

set_up() {
	scratch=$(mktemp -d --tmpdir culprit-test.XXXXXX)
	trap tear_down EXIT
	trap 'exit 1' INT TERM
	cd "$scratch" || exit
	mkfifo silence
	export XDG_CONFIG_HOME=$scratch/config XDG_CONFIG_DIRS=$scratch/config XDG_DATA_HOME=$scratch/data \
		XDG_STATE_HOME=$scratch/state XDG_CACHE_HOME=$scratch/cache XDG_RUNTIME_DIR=$scratch \
		CULPRIT_CONTROL_DIR=$scratch/control
	choose_vulkan_stack
	[[ -z ${TEST_HEADLESS:-} ]] || use_mock headless
	[[ -z ${TEST_SANITIZER:-} ]] || use_sanitizer "$TEST_SANITIZER"
}

# Starts the test's X server, unless it has one or needs none.
open_display() {
	local number

	[[ -z $headless && -z ${xvfb_pid:-} ]] || return 0
	mkfifo display
	Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset "${xvfb_options[@]}" 3>display >xvfb.log 2>&1 &
	xvfb_pid=$!
	read -r -t $DEADLINE_S number <display || fail "Xvfb did not start: $(<xvfb.log)"
	export DISPLAY=:$number
}

# use_mock WORD[=VALUE]...: puts the mock driver below validation, with MOCK_WORD set for each; see docs/mock.md.
# `screen` is `headless` with pixels to read.
use_mock() {
	local word name

	# Older loaders order layers by where they find them.
	mkdir -p mock/vulkan/explicit_layer.d
	ln -sf "$build_dir/tests/mock/mock.json" mock/vulkan/explicit_layer.d
	environment+=("VK_INSTANCE_LAYERS=$VALIDATION_LAYER:VK_LAYER_TEST_mock")
	for word; do
		[[ $word != screen ]] || word=screen=$scratch/screen.ppm
		[[ $word == *=* ]] || word+="=1"
		name=${word%%=*}
		environment+=("MOCK_${name^^}=${word#*=}")
		if [[ $name == headless || $name == screen ]]; then
			headless=yes
			environment+=(MOCK_HEADLESS=1)
		fi
	done
}

# options KEY=VALUE,...: sets Culprit's options for the programs started from now on.
options() {
	environment+=("CULPRIT_CONFIG=$1")
}

# write_ini LINE...
write_ini() {
	mkdir -p config/culprit
	printf '%s\n' "$@" >config/culprit/culprit.ini
}

# Programs

# launch COMMAND...: starts the command in the background, as $pid, after removing the last recording and log.
launch() {
	command_line="${environment[*]} $*"
	open_display
	rm -rf state screen.ppm
	: >presents.jsonl
	env "${stack[@]}" "XDG_DATA_DIRS=$layer_prefix/share:$scratch/share:$scratch/mock" "${environment[@]}" \
		"${sanitized[@]}" "$@" >out 2>err &
	pid=$!
}

launch_game() {
	launch "$game" --size "$view" --background "$background" --log presents.jsonl "$@"
}

# Waits for the program to end, and sets $status.
reap() {
	local ending=$pid

	pid=
	poll "the program to end" has_ended "$ending"
	wait "$ending" 2>/dev/null && status=0 || status=$?
	expect_no_sanitizer_report
}

# The libraries of the last device's layers, from the game downwards, as the loader logs them.
layer_stack() {
	awk '/vkCreateDevice layer callstack/ { stack = "" }
		sub(/.*Library: +/, "") { stack = stack $0 "\n" }
		END { printf "%s", stack }' err
}

# expect_clean_end [PATTERN...]: checks that the program ran under this build's layer, with validation below it. Culprit
# must have written one line for each pattern, and nothing else may have complained.
expect_clean_end() {
	local layers problems pattern

	((status == 0)) || fail "the program ended with status $status"
	[[ ! -s out ]] || fail "something wrote to stdout, as the validation layer does"
	mapfile -t layers < <(layer_stack)
	[[ ${layers[0]:-} -ef $layer_library && ${layers[*]:1} == *khronos_validation* ]] ||
		fail "expected $layer_library above the validation layer, but the layers were: ${layers[*]}"
	[[ ${layers[*]} != *libmock.so*khronos_validation* ]] || fail "the mock driver is above the validation layer"
	problems=$(grep '^culprit: ' err) || true
	(($(grep -c . <<<"$problems") == $#)) || fail "expected $# lines from Culprit on stderr"
	for pattern; do
		grep -q -- "$pattern" <<<"$problems" || fail "no line from Culprit matches $pattern"
	done
}

# play GAME_OPTION...: plays a whole run, which has to end cleanly.
play() {
	launch_game "$@"
	reap
	((status != SKIP)) || skip "$(grep '^game: ' err)"
	expect_clean_end
}

# start GAME_OPTION...: starts a paced run that lasts until `finish`.
# shellcheck disable=SC2120 # Arguments are optional.
start() {
	launch_game --pace 10 "$@"
	wait_presents 3
}

# finish [PATTERN...]: ends the game, and checks it as expect_clean_end does.
# shellcheck disable=SC2120 # Arguments are optional.
finish() {
	kill -TERM "$pid"
	reap
	expect_clean_end "$@"
}

presents() {
	wc -l <presents.jsonl
}

has_presented() {
	local lines

	(($1 > 0)) || return 0
	mapfile -s $(($1 - 1)) -n 1 lines <presents.jsonl
	[[ ${lines[0]:-} == *$'\n' ]]
}

# wait_presents N: waits for N more presents.
wait_presents() {
	poll "$1 more presents" has_presented $(($(presents) + $1))
}

culprit_threads() {
	cat "/proc/$pid"/task/*/comm 2>/dev/null | grep '^culprit'
}

# Recordings

# Prints the folder of the test's only recording.
recording() {
	local found=(state/culprit/*/*/events.jsonl)

	if ((${#found[@]} != 1)) || [[ ! -f ${found[0]} ]]; then
		echo "expected one recording, but found: ${found[*]}" >&2
		return 1
	fi
	dirname "${found[0]}"
}

# holds FILTER [JQ_OPTION...]: whether a filter, with checks.jq, is true of the array of all events. The game's own log
# is $presents.
holds() {
	local folder

	folder=$(recording) &&
		jq -e --slurp -L "$tests_dir" --slurpfile presents presents.jsonl "${@:2}" "include \"checks\"; $1" \
			"$folder/events.jsonl"
}

# expect WHAT FILTER [JQ_OPTION...]
expect() {
	local output

	output=$(holds "${@:2}" 2>&1) || fail "expected $1: $output"
}

# expect_of JSON WHAT FILTER [JQ_OPTION...]
expect_of() {
	local output

	output=$(jq -en -L "$tests_dir" "${@:4}" "include \"checks\"; input | $3" <<<"$1" 2>&1) ||
		fail "expected $2: $output in $1"
}

# expect_log PATTERN
expect_log() {
	grep -Eq -- "$1" "$(recording)/log.txt" || fail "no line of log.txt matches $1"
}

expect_all_frames_counted() {
	expect "a frame for each present but the first" "run_summary | all_frames | equals($(presents) - 1)"
}

# report [OPTION...]: prints the recording's report as JSON.
# shellcheck disable=SC2120 # The options are optional.
report() {
	"$build_dir/cli/culprit" report --json "$(recording)" "$@"
}

# The screen

# Describes what differs from the background in the game's window; see pixels.c.
screen() {
	"$build_dir/tests/layer/pixels" "$view" "$background" ${headless:+"$scratch/screen.ppm"}
}

# screen_is FILTER: succeeds if the filter is true of the output of `screen`, and prints that output.
screen_is() {
	local seen

	seen=$(screen) && echo "$seen" && jq -en -L "$tests_dir" "include \"checks\"; input | $1" <<<"$seen" >/dev/null
}

# hud_is MODE: as screen_is, but without jq, whose start costs more than reading the screen.
hud_is() {
	local seen

	seen=$(screen) && echo "$seen" && [[ $seen == *"\"hud_mode\":\"$1\""* ]]
}

wait_for_hud() {
	wait_for "the HUD to be $1" hud_is "$1"
}

# expect_hud_stays MODE: checks the mode for long enough that a change would have shown.
expect_hud_stays() {
	local seen last=$(($(presents) + 80))

	until has_presented $last; do
		seen=$(hud_is "$1") || fail "expected the HUD to stay $1: $seen"
		wait_presents 5
	done
}

focus() {
	timeout $DEADLINE_S xdotool search --sync --onlyvisible --name "^$1\$" windowfocus --sync || fail "cannot focus $1"
}

# Opens a window named Other, which belongs to a program that runs without Culprit.
open_other_window() {
	open_display
	env "${stack[@]}" "XDG_DATA_DIRS=$scratch/share" "$game" --title Other --at 700,0 --size 100x100 --pace 100 \
		>other.log 2>&1 &
}
