# shellcheck shell=bash
# The culprit command on a real run.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

culprit=$build_dir/cli/culprit

test_run_records_the_game_and_report_explains_it() {
	local report

	environment=("VK_INSTANCE_LAYERS=$VALIDATION_LAYER" "XDG_DATA_DIRS=$scratch/share")
	launch "$culprit" run -o trace=on -- "$game" --presents 101 --pace 5 --stall pipeline:70:300
	reap
	((status == 0)) || fail "culprit run ended with status $status"
	[[ $(layer_stack | head -n 1) -ef $layer_library ]] || fail "culprit run loaded: $(layer_stack)"
	grep -q pipeline err || fail "the summary on stderr does not name the stall"
	expect "the option to have reached the layer" 'events("window") | length | equals(1)'

	report=$("$culprit" report --json)
	expect_of "$report" "the run" 'all_frames == 100 and (.slow[] | select(.frame == 70) | blames("pipeline"))'
	[[ $("$culprit" report) == *pipeline* ]] || fail "the report does not name the stall"
	"$culprit" list | grep -E '^[0-9]{4}-.* game$' || fail "the run is not listed"
}
