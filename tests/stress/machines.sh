# shellcheck shell=bash
# What the bad-machine and safety tests share: namespaces, and a game with every feature on that writes files.
# shellcheck source=tests/stress/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

culprit=$build_dir/cli/culprit
# shellcheck disable=SC2034 # For the tests.
bad_machine=LD_PRELOAD=$build_dir/tests/stress/libbad_machine.so
# Many frames are slow, so that the events keep growing.
everything=mode=full,record,profile,slow_ms=5
disk=${TEST_DISK:-}

# in_namespaces UNSHARE_OPTION...: runs the calling test anew in a mount namespace of its own, with an empty tmpfs at $disk.
# shellcheck disable=SC2120 # Arguments are optional.
in_namespaces() {
	local unshare=(unshare --mount "$@") topic=${BASH_SOURCE[1]##*/}

	if [[ -n $disk ]]; then
		mount -t tmpfs -o size=16m,mode=755 disk "$disk"
		return
	fi
	((EUID == 0)) || unshare+=(--map-root-user)
	mkdir disk
	chmod o+x .
	"${unshare[@]}" mount -t tmpfs disk disk 2>refusal || skip "no private mounts here: $(<refusal)"
	TEST_DISK=$scratch/disk "${unshare[@]}" "$tests_dir/../stress/run" "$build_dir" "${topic%.sh}" "${FUNCNAME[1]#test_}"
	exit
}

ctl() {
	"$culprit" ctl --pid "$pid" "$@"
}

# start_everything GAME_OPTION...
# shellcheck disable=SC2120 # Arguments are optional.
start_everything() {
	options "$everything"
	start "$@"
	[[ -z $disk ]] || ln -s "$disk" state
	wait_for "the control channel" ctl status
}

# A loaded machine may take longer than `ctl` waits.
take_capture() {
	ctl capture >/dev/null 2>&1 || true
	wait_for "a capture's picture" has_picture
}

has_picture() {
	[[ $(find state/culprit/*/*/captures -name image.png -size +0) ]]
}

wait_for_line() {
	wait_for "a line with $1" grep -q "^culprit: .*$1" err
}

# Removes the lines that Culprit writes on a machine that is loaded, or has no perf events.
forget_other_lines() {
	sed -Ei '/^culprit: (the profile (lacks|has no more)|some frames were not counted)/d' err
}

# finish_everything [PATTERN...]
# shellcheck disable=SC2120 # Arguments are optional.
finish_everything() {
	kill -TERM "$pid"
	reap
	forget_other_lines
	expect_clean_end "$@"
}

expect_hud_lives() {
	ctl mode fps
	wait_for_hud fps
	ctl mode full
	wait_for_hud full
}
