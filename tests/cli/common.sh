# shellcheck shell=bash
# Sourced by each test of the command, which is given the paths of culprit and of the recorder.
set -euo pipefail

culprit=$(realpath "$1")
recorder=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset CULPRIT CULPRIT_CONFIG CULPRIT_CONFIG_FILE CULPRIT_NOTIFY_FILE DISABLE_CULPRIT
unset XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_DIRS VK_IMPLICIT_LAYER_PATH VK_ADD_IMPLICIT_LAYER_PATH
export culprit recorder

fail() {
	echo "FAILED: $*"
	tail -n 100 stdout stderr
	exit 1
}

# exits STATUS COMMAND...: leaves the output in the files stdout and stderr.
exits() {
	local status=0
	"${@:2}" >stdout 2>stderr || status=$?
	((status == $1)) || fail "status $status, not $1, from ${*:2}"
}

# has FILE TEXT: the file contains the text, however its lines are wrapped.
has() {
	[[ $(tr -s ' \n' ' ' <"$1") == *"$2"* ]] || fail "$1 lacks '$2'"
}

lacks() {
	[[ -e $1 ]] || fail "there is no $1"
	[[ $(tr -s ' \n' ' ' <"$1") != *"$2"* ]] || fail "$1 has '$2'"
}

same() {
	[[ $1 == "$2" ]] || fail "'$1' is not '$2'"
}

# json_holds FILTER [FILE]: the file, by default stdout, is one JSON value, and the filter gives results that are all true.
# A plain `jq -e` passes on empty input, and checks only the last result.
json_holds() {
	jq -en "[inputs] | length == 1 and ([.[0] | $1] | length > 0 and all)" "${2:-stdout}" >/dev/null || fail "not true: $1"
}

# Runs each function named test_*, in a home folder of its own.
run_tests() {
	local test
	for test in $(compgen -A function test_); do
		echo "$test"
		mkdir -p "$scratch/$test/tmp"
		(
			cd -P "$scratch/$test"
			export HOME=$PWD TMPDIR=$PWD/tmp
			"$test"
		)
	done
}
