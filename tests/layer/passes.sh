# shellcheck shell=bash
# What the tests of zones, counts and counters share: the passes game, off-screen, and its report.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

game=$build_dir/tests/game/passes-game
view=128x128
# shellcheck disable=SC2034 # For the tests.
readonly STATISTICS=vertices+primitives+vertex_invocations+clipping_invocations+clipped_primitives+fragment_invocations+compute_invocations

# The first present ends no frame, so 12 presents make 11 frames.
# shellcheck disable=SC2034
readonly BRIEFLY=(--presents 12 --pace 15)

# inspect OPTIONS [MOCK_WORD...]: sets the options and the mock's abilities for the programs started from now on.
inspect() {
	use_mock headless "${@:2}"
	options "$1"
}

# expect_report WHAT FILTER [JQ_OPTION...]: applies the filter to `culprit report --json`. $did is the last line of the
# game's log.
expect_report() {
	local output

	"$build_dir/cli/culprit" report --json >report.json || fail "there is no report"
	output=$(jq -en -L "$tests_dir" --argjson did "$(tail -n 1 presents.jsonl)" "${@:3}" "include \"checks\"; input | $2" \
		report.json 2>&1) || fail "expected $1: $output"
}
