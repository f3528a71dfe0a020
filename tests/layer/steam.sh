# shellcheck shell=bash
# Programs that are left alone, OpenGL, and 32-bit games.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit

# rename_game NAME
rename_game() {
	cp "$game" "$1"
	game=$scratch/$1
}

# expect_left_alone GAME_OPTION...
expect_left_alone() {
	start "$@"
	wait_presents 10
	[[ -z $(culprit_threads) ]] || fail "Culprit started threads: $(culprit_threads)"
	finish
	[[ ! -e state && ! -e control ]] || fail "Culprit made a folder"
}

test_a_denied_program_hears_nothing_even_of_faulty_options() {
	write_ini 'deny = other + GA*E.exe' 'mode = loud'
	expect_left_alone
}

test_a_desktop_program_is_known_by_its_engine() {
	expect_left_alone --engine GTK
}

test_run_names_a_compositor_that_it_left_alone_until_that_is_allowed() {
	rename_game gamescope
	launch "$culprit" run -- "$game" --presents 5
	reap
	grep -q 'gamescope is a compositor' err || fail "culprit run did not say why there was no frame"
	[[ ! -e state ]] || fail "Culprit made a folder"

	launch "$culprit" run -o allow=GameScope -- "$game" --presents 5
	reap
	expect "a recording" 'run_summary | all_frames | equals(4)'
}

test_the_game_beside_a_compositor_is_taken() {
	cp "$game" gamescope
	# shellcheck disable=SC2016 # The inner shell expands it.
	launch "$culprit" run -- sh -c './gamescope --presents 3 && "$0" --presents 5' "$game"
	reap
	expect "the game's recording alone" '.[0].game == "game" and (run_summary | all_frames) == 4'
	! grep -q 'left alone' err || fail "culprit run spoke of the compositor"
}

test_opengl_is_recorded_through_zink() {
	command -v glxgears >/dev/null || skip "glxgears is not installed"
	xvfb_options=()
	environment=(__GLX_VENDOR_LIBRARY_NAME=nvidia)
	launch "$culprit" run --gl -- glxgears -geometry "$view+0+0"
	wait_for "a recording" holds '.[0].game | startswith("glxgears")'
	kill -TERM "$pid"
	reap
	expect "Zink's name" '.[0].engine | test("zink")'
}

test_a_32_bit_game_gets_the_hud_and_talks_to_the_command() {
	local sources=$tests_dir/../game library=$build_dir/layer32/libVkLayer_culprit.so

	[[ -f $build_dir/share/vulkan/implicit_layer.d/culprit.x86.json && -f $library ]] ||
		skip "the 32-bit layer is not built; docs/steam.md says what it needs"
	[[ -f /usr/share/vulkan/icd.d/lvp_icd.i686.json ]] || skip "mesa-vulkan-drivers:i386 is not installed"
	# With the stack alignment of a Windows program.
	cc -m32 -O1 -mpreferred-stack-boundary=2 -w -D_GNU_SOURCE -I "$tests_dir/../.." -I "$build_dir/tests/game" \
		"$sources"/{crash,main,options,play,tell}.c "$sources"/kit/*.c -o game32 -l:libvulkan.so.1 -l:libxcb.so.1 \
		-lm -ldl -pthread || fail "cannot build the 32-bit game"
	game=$scratch/game32
	environment=(CULPRIT=1 LD_LIBRARY_PATH= VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.i686.json)
	options zones,profile,record

	start --stall cpu:40:300
	wait_for_hud fps
	"$culprit" ctl --pid "$pid" mode full || fail "culprit ctl failed"
	wait_for_hud full
	expect_of "$("$culprit" ctl --pid "$pid" status)" "the game's status" ".pid == $pid"
	wait_for "the stall" has_presented 60
	"$culprit" ctl --pid "$pid" capture || fail "culprit ctl failed"
	wait_for "the capture" test -s "$(recording)/captures/1/image.png"
	kill -TERM "$pid"
	reap
	((status == 0)) || fail "the game ended with status $status"
	[[ $(layer_stack) -ef $library ]] || fail "the layers were: $(layer_stack)"
	expect_all_frames_counted
	expect_of "$("$culprit" report --json)" "zones, functions and the stall" \
		'(.zones | length > 0) and (.functions | length > 0) and any(.slow[]; .frame == 40 and (.stack | length > 1))'

	# The flight recorder's file is binary.
	rm "$(recording)/captures/1/frames.csv"
	expect_of "$("$culprit" report --json "$(recording)/captures/1")" "the captured frames" '.frames >= 50 and .max_ms >= 300'

	env "${stack[@]}" "${environment[@]}" "XDG_DATA_DIRS=$build_dir/share" "$culprit" doctor >out 2>err || true
	grep -q '^ok  *32-bit  *The layer loads' out || fail "culprit doctor does not see the 32-bit layer load"
	if ! "$tests_dir/../replay/agree" "$culprit" "$(recording)" "$(recording)/captures/1" >agreed 2>&1 || (($(<agreed) == 0)); then
		fail "the 64-bit command replays the capture differently: $(<agreed)"
	fi
}
