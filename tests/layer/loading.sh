# shellcheck shell=bash
# The ways to turn the layer on and off, and the installed layer.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

expect_one_hud_and_recording() {
	start
	wait_for_hud fps
	[[ $(culprit_threads) ]] || fail "no thread's name begins with culprit"
	finish
	(($(layer_stack | grep -c libVkLayer_culprit) == 1)) || fail "the layer was loaded twice"
	expect_all_frames_counted
}

# Call this after the game has been started.
expect_no_trace_of_culprit() {
	wait_presents 60
	[[ -z $(culprit_threads) ]] || fail "Culprit started threads: $(culprit_threads)"
	kill -TERM "$pid"
	reap
	((status == 0)) || fail "the game ended with status $status"
	[[ ! -e state ]] || fail "Culprit made a folder: $(find state)"
}

expect_game_left_alone() {
	start
	wait_for_hud off
	expect_hud_stays off
	expect_no_trace_of_culprit
}

test_its_large_tables_take_no_huge_pages() {
	[[ -d /sys/kernel/mm/transparent_hugepage ]] || skip "this kernel has no huge pages"
	start
	# The static tables lie just after the library.
	awk '/^[0-9a-f]+-/ { tables = NF == 5 && (ours || tables && !seen); ours = /libVkLayer_culprit/ }
		tables && $1 == "Size:" { large = $2 > 4096; seen = seen || large }
		tables && large && $1 == "VmFlags:" { marked = / nh/ }
		END { exit !marked }' "/proc/$pid/smaps" || fail "the static tables may get huge pages"
	finish
}

test_by_its_variable() {
	expect_one_hud_and_recording
}

test_by_the_layer_list_alone() {
	environment=("VK_INSTANCE_LAYERS=$CULPRIT_LAYER:$VALIDATION_LAYER")
	expect_one_hud_and_recording
}

test_by_both_only_once() {
	environment=(CULPRIT=1 "VK_INSTANCE_LAYERS=$CULPRIT_LAYER:$VALIDATION_LAYER")
	expect_one_hud_and_recording
}

test_not_unless_asked() {
	environment=()
	expect_game_left_alone
}

test_the_disabling_variable_beats_both() {
	environment=(DISABLE_CULPRIT=1 CULPRIT=1 "VK_INSTANCE_LAYERS=$CULPRIT_LAYER")
	expect_game_left_alone
}

test_a_program_that_never_presents_gets_no_folder_or_thread() {
	options mode=full,trace=on
	start --never-present --gpu 1 --threads 1
	expect_no_trace_of_culprit
	expect_clean_end
}

test_installed_with_the_build_hidden() {
	local layer_prefix="$scratch/my prefix" layer_library symbols needed

	"$tests_dir/../../packaging/stage" "$build_dir" stage || fail "cannot stage the build"
	XDG_DATA_DIRS=$layer_prefix/share stage/install --prefix "$layer_prefix" >install.log 2>&1 || fail "$(<install.log)"
	rm -rf stage
	layer_library=$layer_prefix/lib/culprit/libVkLayer_culprit.so

	symbols=$(nm --dynamic --defined-only --format=just-symbols "$layer_library")
	[[ $symbols == vkNegotiateLoaderLayerInterfaceVersion ]] || fail "the layer exports: $symbols"
	needed=$(readelf --dynamic "$layer_library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
	grep -q '^libc\.so' <<<"$needed" || fail "cannot read what the layer needs"
	! grep -Ev '^(libc\.so|libm\.so|ld-linux)' <<<"$needed" || fail "the layer needs more than libc and libm"

	unshare --map-root-user --mount mount -t tmpfs none "$build_dir" || skip "no mount namespace can hide the build here"
	cp "$game" game
	cat >hidden <<-END
		#!/usr/bin/env bash
		exec unshare --map-root-user --mount sh -ec 'mount -t tmpfs none "\$1"; mount -t tmpfs none "\$2"; shift 2; exec "\$@"' \\
			sh ${build_dir@Q} $(printf %q "$(realpath "$tests_dir/../..")") "\$@"
	END
	printf '#!/bin/sh\nexec ./hidden ./game "$@"\n' >hidden-game
	chmod +x hidden hidden-game
	./hidden test ! -e "$game" || fail "the build is not hidden"
	game=./hidden-game

	expect_one_hud_and_recording
	environment=("VK_INSTANCE_LAYERS=$CULPRIT_LAYER:$VALIDATION_LAYER")
	expect_one_hud_and_recording

	# The command finds its layer by itself.
	environment=("XDG_DATA_DIRS=$scratch/share")
	launch ./hidden "$layer_prefix/bin/culprit" run -- ./game --presents 20
	reap
	[[ $(layer_stack) -ef $layer_library ]] || fail "culprit run loaded: $(layer_stack)"
	expect "a recording from culprit run" 'run_summary | all_frames | equals(19)'
}
