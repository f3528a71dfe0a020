# shellcheck shell=bash disable=SC2016 # Variables of jq's.
# Command counts, and the calls that pass through Culprit to get them.
# shellcheck source=tests/layer/passes.sh
source "$(dirname "$0")/passes.sh"

test_commands_are_counted_as_executed() {
	inspect mode=full
	play --presents 12 counted reused twice simultaneous doubled secondaries draws subpasses suspended multiview \
		churn threads
	expect_report "the game's own numbers, and nothing of the HUD's" 'has_counters($did.did | commands + {submits})'
	expect_report "the time spent recording" '.recording.ms | between(0.01; 1000)'
	expect_report "no zones" '.zones == null'
}

test_a_trace_splits_the_recording_time_by_kind() {
	inspect mode=off,trace
	play --presents 12 --submit2 --draws 2000 draws reused counted
	expect_report "the game's own numbers" 'has_counters($did.did | commands + {submits})'
	expect_report "draws to take longest" '.recording.inside | to_entries | max_by(.value).key | equals("draws")'
	expect_report "the slowest call" '.recording | (.slowest | startswith("vkCmd")) and .slowest_ms > 0'
}

# commands_in_culprit OPTIONS: writes to the file `ours` the vkCmd functions that lead into the layer.
commands_in_culprit() {
	inspect "$1"
	play --presents 2 --locate names markers
	grep -q '^located vkCmdDraw in ' err || fail "the game located nothing"
	sed -n 's/^located \(.*\) in .*libVkLayer_culprit.so$/\1/p' err >ours
}

expect_in_culprit() {
	local name

	for name; do
		grep -qx "$name" ours || fail "$name does not lead into Culprit"
	done
}

test_no_command_passes_through_culprit_unless_asked() {
	cc -E - <<<'#include <vulkan/vulkan.h>' | grep -ow 'vkCmd[A-Za-z0-9]*' | sort -u >names

	commands_in_culprit gpu_timing=on
	[[ ! -s ours ]] || fail "these lead into Culprit: $(xargs <ours)"
	expect_report "no counts" '.counters == null'
	commands_in_culprit mode=full,counts=off
	[[ ! -s ours ]] || fail "these lead into Culprit in full mode: $(xargs <ours)"
	commands_in_culprit counts
	expect_in_culprit vkCmdDraw vkCmdDispatch vkCmdBindPipeline vkCmdCopyBuffer2 vkCmdPipelineBarrier2
	! grep -E 'Label|Marker|Query' ours || fail "counting has no need of these"
}
