# shellcheck shell=bash
# vkcube, with and without a layer that adds GPU work to each present.
# shellcheck source=tests/testbed/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# play_vkcube FRAMES: uncapped. Sets $bound.
play_vkcube() {
	launch vkcube --c "$1" --present_mode 0
	reap
	((status == 0)) || fail "vkcube ended with status $status"
	bound=$(holds run_summary.bound --raw-output) || fail "the run has no bound"
}

test_the_bound_is_the_same_whatever_is_shown() {
	local settings

	mkdir share/vulkan/implicit_layer.d
	ln -s /usr/share/vulkan/implicit_layer.d/vkBasalt.json share/vulkan/implicit_layer.d
	printf '%s\n' 'effects = smaa:cas:fxaa' >vkBasalt.conf
	environment=(CULPRIT=1 ENABLE_VKBASALT=1)
	for settings in mode=off mode=off,record mode=full; do
		options "$settings"
		play_vkcube 120
		[[ $(layer_stack) == *vkbasalt* ]] || fail "vkBasalt was not loaded"
		figure "$settings: $(holds 'run_summary | {fps, gpu_ms, bound, parts}' --compact-output)"
		[[ $bound == gpu ]] || missed+=("expected gpu with $settings, but the bound is $bound")
	done
	conclude
}
