# shellcheck shell=bash
# The properties of tests/unit/properties/, which take this run's seed and size.
# shellcheck source=tests/stress/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# Each case takes the next seed, so runs begin far apart, and past the cases of tools/test.
check() {
	TEST_SEED=$((seed * 1000000)) "$build_dir/tests/unit/test_$1_properties" >log 2>&1 || fail "test_$1_properties: $(<log)"
	awk '/^\[ RUN/ { name = $NF; gsub("_", " ", name) } /^cases:/ { print "figure:", $2, "cases:", name }' log
}

test_figures() {
	check figure
}

test_verdicts() {
	check verdict
}
