#!/usr/bin/env bash
# `culprit ctl`, against stand-ins for games.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

listener=$(realpath "$3")
# Each test has a working folder of its own. This path is too long for a socket's address.
CULPRIT_CONTROL_DIR=$(printf 'control%.0s' {1..20})
export CULPRIT_CONTROL_DIR

# start NAME: sets pid.
start() {
	mkfifo "$1.ready"
	"$listener" "$1" >"$1.ready" &
	pid=$!
	trap 'jobs -p | xargs -r kill' EXIT
	read -r <"$1.ready"
}

test_with_no_game_it_says_so() {
	exits 1 "$culprit" ctl status
	has stderr "no game"
	start quake
	kill -9 "$pid"
	wait "$pid" || true
	exits 1 "$culprit" ctl status
	has stderr "no game"
	same "$(ls -A "$CULPRIT_CONTROL_DIR")" ""
}

test_the_status_names_no_user_unless_asked() {
	export USER=robert
	start robert
	exits 0 "$culprit" ctl status
	json_holds '.game == "USER"'
	exits 0 "$culprit" ctl --no-redact --pid "$pid" status
	json_holds '.game == "robert"'
}

test_each_request_reaches_the_one_game() {
	start quake
	same "$(stat -c %a "$CULPRIT_CONTROL_DIR")" 700
	exits 0 "$culprit" ctl status
	json_holds ".pid == $pid"
	same "$("$culprit" ctl mode full)" "mode(full)"
	same "$("$culprit" ctl record START)" "record(start)"
	same "$("$culprit" ctl set position=top-right)" "set(position=top-right)"
	same "$("$culprit" ctl segment -- $'-a \e[2J')" "segment(-a �[2J)"
	exits 1 "$culprit" ctl capture
	has stderr "capture()"
}

test_several_games_are_listed_and_one_is_chosen_by_pid() {
	start quake
	local first=$pid
	start doom
	exits 1 "$culprit" ctl mode off
	has stderr "$first quake"
	has stderr "$pid doom"
	exits 0 "$culprit" ctl --pid "$pid" status
	json_holds '.game == "doom"'
	exits 1 "$culprit" ctl --pid $$ status
	has stderr "$$ is not"
}

# refused MESSAGE ARGUMENT...
refused() {
	exits 2 "$culprit" ctl "${@:2}"
	has stderr "$1"
}

test_a_wrong_call_is_status_2_and_says_why() {
	refused "request is missing"
	refused "no request 'dance'" dance
	refused "full" mode loud
	refused "off, fps or full, not" mode off/full
	refused "colour" set colour=red
	refused "a value must follow" record
	refused "start or stop" record maybe
	refused "a value must follow" segment ""
	refused "too many: 'b'" segment a b
	refused "too many: 'now'" capture now
	refused "too long" segment "$(printf '%9000s' x)"
	refused "process id" --pid 12x status
}

run_tests
