#!/usr/bin/env bash
# Help, wrong calls, and `culprit config`.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

test_help_and_version() {
	local command
	exits 0 "$culprit" --version
	grep -qE '^culprit [0-9]+\.[0-9]+' stdout || fail "no version"
	for command in run report list config; do
		exits 0 "$culprit" --help
		has stdout " $command "
		exits 0 "$culprit" "$command" --help
		has stdout "Usage: culprit $command"
	done
}

# refused MESSAGE ARGUMENT...
refused() {
	exits 2 "$culprit" "${@:2}"
	has stderr "$1"
	same "$(<stdout)" ""
}

test_a_wrong_call_is_status_2_and_says_why() {
	refused "Usage"
	refused "no command 'dance'" dance
	refused "culprit run -- GAME" ./game
	refused "no option '--dance'" --dance
	refused "no option '--dance'" report --dance
	refused "no option '-x'" list -x
	refused "too many: 'b'" report a b
	refused "too many: 'b'" config a b
	refused "command to run is missing" run -o trace --
	refused "a value must follow '-o'" run -o
	refused "full" run -o mode=loud -- echo started
	refused "colour" run -o colour=red -- echo started
}

test_config_shows_the_options_in_force() {
	mkdir -p .config/culprit
	printf 'mode = off\n[game quake*]\nmode = full\n' >.config/culprit/culprit.ini
	exits 0 "$culprit" config
	has stdout "mode = off"
	CULPRIT_CONFIG=position=top-right exits 0 "$culprit" config Quake2.exe
	has stdout "mode = full"
	has stdout "position = top-right"
}

test_output_that_cannot_be_written_is_a_failure() {
	local status=0
	"$culprit" config >/dev/full 2>stderr || status=$?
	same "$status" 1
	has stderr "cannot write"
}

run_tests
