# shellcheck shell=bash
# What every stress test uses, beyond the layer tests' harness: its size, its seed, and a way to give figures.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../layer/harness.sh"

seed=${TEST_SEED:-1}
RANDOM=$seed

# sized SHORT FULL: prints SHORT in a short run, and FULL in a full one.
sized() {
	if [[ -n ${TEST_FULL:-} ]]; then echo "$2"; else echo "$1"; fi
}

# figure TEXT...: a line of what was tried or found, which tools/stress prints under the test's name.
figure() {
	echo "figure: $*"
}
