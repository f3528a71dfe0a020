# shellcheck shell=bash
# The promises of docs/safety.md. Every other user, link and server here is the test's own.
# shellcheck source=tests/stress/machines.sh
source "$(dirname "$0")/machines.sh"

readonly OTHER=65534
as_other=(setpriv "--reuid=$OTHER" "--regid=$OTHER" --clear-groups)

need_another_user() {
	"${as_other[@]}" true 2>/dev/null || skip "it takes root to act as another user"
	chmod o+x .
}

# plant TARGET LINK
plant() {
	"${as_other[@]}" ln -s "$1" "$2"
}

# refuses PATTERN COMMAND...
refuses() {
	! "${@:2}" >refusal 2>&1 || fail "this was not refused: ${*:2}"
	grep -q -- "$1" refusal || fail "the refusal of ${*:2} does not say $1: $(<refusal)"
}

expect_mode() {
	[[ $(stat -c %a "$1") == "$2" ]] || fail "$1 has mode $(stat -c %a "$1"), not $2"
}

test_files_are_for_the_user_alone_whatever_the_umask() {
	local open

	umask 0
	use_mock screen timestamps
	mkdir -m 700 tmp
	environment+=("TMPDIR=$scratch/tmp")
	options "$everything,zones"
	launch "$culprit" run -- "$game" --pace 10 --log presents.jsonl
	wait_for "the control channel" "$culprit" ctl status
	"$culprit" ctl capture >/dev/null 2>&1 || true
	wait_for "a capture's picture" has_picture
	wait_for "the samples" ls "$(recording)/samples.bin"
	open=$(find state control tmp -perm /077)
	[[ -z $open ]] || fail "others may use $open"
	figure "$(find state control tmp/* | wc -l) files, folders and sockets, all private under umask 0"
	kill -TERM "$pid"
	reap

	umask 022
	"$culprit" report --no-code --html page.html
	expect_mode page.html 644
	chmod 600 page.html
	"$culprit" report --no-code --html page.html
	expect_mode page.html 600
}

test_no_link_of_another_user_is_followed() {
	local output

	need_another_user
	use_mock headless
	mkdir -m 700 private
	mkdir -m 1777 shared
	"${as_other[@]}" mkdir shared/theirs
	plant "$scratch/private" shared/link
	plant "$scratch/private" shared/theirs/game
	ln -s shared/theirs/game own_link
	for output in shared/link shared/theirs own_link/deeper; do
		options "output_dir=$scratch/$output"
		environment+=("CULPRIT_CONTROL_DIR=$scratch/shared/theirs/game/control")
		start
		wait_for_line 'not recorded'
		wait_for_line 'ctl. is off'
		finish 'another user.*not recorded' 'ctl. is off.*another user'
	done

	# The user's own links are followed, wherever they lie.
	mkdir state.real
	ln -s ../state.real shared/own
	options "output_dir=$scratch/shared/own"
	environment+=("CULPRIT_CONTROL_DIR=$scratch/control")
	play --presents 20

	echo precious >private/file
	plant "$scratch/private/file" shared/theirs/page.html
	"${as_other[@]}" mkfifo -m 666 shared/theirs/pipe
	for output in page.html pipe game/new.html; do
		refuses 'another user' timeout $DEADLINE_S "$culprit" report state.real/game/* --html "shared/theirs/$output"
	done
	[[ $(ls -A private) == file && $(<private/file) == precious ]] || fail "something was written through a link"
	[[ $("$culprit" report state.real/game/* --html /dev/stdout) == '<!doctype'* ]] || fail "/dev/stdout took no page"
}

test_the_files_of_another_user_are_neither_pruned_nor_written() {
	local runs

	need_another_user
	use_mock headless
	mkdir -m 1777 shared
	options "output_dir=$scratch/shared"
	play --presents 20
	play --presents 20
	runs=(shared/game/*)
	chown -R $OTHER "${runs[0]}"
	install -m 666 -o $OTHER /dev/null notify
	environment+=("CULPRIT_NOTIFY_FILE=$scratch/notify")
	options "output_dir=$scratch/shared,keep_mib=1"
	truncate -s 2M "${runs[0]}/log.txt" "${runs[1]}/log.txt"
	start
	wait_for "the user's own run to be pruned" test ! -e "${runs[1]}"
	finish 'CULPRIT_NOTIFY_FILE'
	[[ -f ${runs[0]}/events.jsonl ]] || fail "another user's run was deleted"
	[[ ! -s notify ]] || fail "the summary went to another user's file"
}

# The folder's mode does not stop root, so only the check of the peer's credentials refuses it.
test_the_control_channel_is_for_one_user() {
	local theirs socket

	need_another_user
	use_mock headless
	start_everything
	socket=$(echo control/*.sock)
	[[ $("$build_dir/tests/stress/ask" "$socket" status) == +* ]] || fail "the user's own request got no answer"
	cp "$culprit" "$build_dir/tests/stress/ask" "$build_dir/tests/cli/listener" .
	chmod 755 culprit ask listener
	refuses 'Permission denied' "${as_other[@]}" ./culprit ctl mode off
	chmod 777 control "$socket"
	[[ -z $("${as_other[@]}" ./ask "$socket" status) ]] || fail "another user got an answer"
	refuses 'another user' "${as_other[@]}" ./culprit ctl mode off
	refuses 'open to other users' ctl mode off
	chmod 700 control
	finish_everything

	install -d -m 700 -o $OTHER theirs
	CULPRIT_CONTROL_DIR=$scratch/theirs "${as_other[@]}" ./listener theirs >listening &
	theirs=$!
	wait_for "the other user's socket" test -s listening
	CULPRIT_CONTROL_DIR=$scratch/theirs refuses 'another user' "$culprit" ctl status
	mv theirs/*.sock control
	refuses 'game' "$culprit" ctl --pid $theirs status
	! grep -q '"theirs"' refusal || fail "another user's socket was asked"
}

has_no_keys_left() {
	local count

	count=$("$build_dir/tests/stress/keys_left" "$pid" {24..33} {38..46} {52..58}) && echo "$count" && ((count == 0))
}

# Wayland's side is in tests/unit/os/wayland_keys.c.
test_no_typed_key_stays_in_memory_or_in_the_recording() {
	local window

	open_other_window
	start_everything
	"$build_dir/tests/stress/keys_left" "$pid" 1 >/dev/null 2>refusal || skip "$(<refusal)"
	wait_for_hud full
	wait_presents 50
	for window in Other 'Test game'; do
		focus "$window"
		# The keys then come at once, and fill more of any buffer than later events do.
		kill -STOP "$pid"
		xdotool type --delay 0 zqxjkvbwpyfgm
		kill -CONT "$pid"
		wait_presents 30
		wait_for "the keys to be wiped" has_no_keys_left
	done
	xdotool keydown Shift_R key F6 keyup Shift_R
	wait_for_hud off
	take_capture
	finish_everything
	! grep -r zqxj state err || fail "typed text was written"
}

# The loader ignores variables in such a program, so the layer is installed system-wide, within the test's own mounts.
test_a_privileged_program_ignores_our_variables() {
	local way ways

	need_another_user
	in_namespaces
	mount -t tmpfs -o mode=755 share /usr/local/share
	mkdir -p /usr/local/share/vulkan/implicit_layer.d
	install -m 755 "$layer_library" "$game" "$culprit" "$disk"
	jq --arg library "$disk/${layer_library##*/}" '.layer.library_path = $library' \
		"$(grep -l '"library_arch": "64"' "$build_dir"/share/vulkan/implicit_layer.d/*.json)" |
		install -m 644 /dev/stdin /usr/local/share/vulkan/implicit_layer.d/culprit.json
	mkdir -m 777 "$disk/out"
	install -m 644 /dev/stdin "$disk/culprit.ini" <<<'secret = 1'
	# shellcheck disable=SC2034 # The harness reads it.
	layer_prefix=/usr/local
	environment=(CULPRIT=1 "CULPRIT_CONFIG=output_dir=$disk/out" "CULPRIT_CONFIG_FILE=$disk/culprit.ini"
		"CULPRIT_CONTROL_DIR=$disk/out/control" "HOME=$disk/out" "XDG_STATE_HOME=$disk/out" MESA_SHADER_CACHE_DISABLE=true)

	launch "${as_other[@]}" "$disk/game" --presents 20 --pace 5
	reap
	[[ -d $disk/out/game && $(<err) == *secret* ]] || fail "the plain program did not heed the variables"
	rm -r "$disk"/out/*

	# None of these ways gives a right that matters, since the user and the group own nothing.
	ways=("chmod u+s" "chmod g+s" "setcap cap_wake_alarm=ep")
	for way in "${ways[@]}"; do
		install -m 755 -o 54321 -g 54321 "$game" "$disk/game"
		install -m 755 -o 54321 -g 54321 "$culprit" "$disk/culprit"
		{ $way "$disk/game" && $way "$disk/culprit"; } 2>refusal || skip "$way fails here: $(<refusal)"
		grep -q '^NoNewPrivs:.0' /proc/self/status || skip "programs gain no privileges here"
		launch "${as_other[@]}" "$disk/game" --presents 20 --pace 5
		reap
		((status == 0)) || fail "after $way, the game ended with status $status"
		[[ $(grep '^culprit: ' err) == 'culprit: the overlay is off: game is setuid, setgid or has file capabilities' ]] ||
			fail "after $way, expected one line"
		[[ -z $(find "$disk/out" -mindepth 1 -not -path '*/.cache*') ]] || fail "after $way, something was written"
		refuses setuid "${as_other[@]}" "$disk/culprit" config
	done
}

# The only server listens on the loopback of the test's own network namespace. The test watches for sockets that can
# reach a network, and for the files that a lookup of a user or a host opens first.
test_nothing_touches_the_network() {
	local trace=(strace --follow-forks --seccomp-bpf --output-append-mode -o trace -e 'trace=socket,connect,openat')
	local number name folder signs='AF_INET|nscd|/etc/(passwd|hosts|resolv|nsswitch)|libdebuginfod'

	in_namespaces --net
	"${trace[@]}" true 2>refusal || skip "strace does not work here: $(<refusal)"
	ip link set lo up
	# Display numbers are chosen within this network namespace, so the X server must not replace the socket of a server
	# outside it.
	[[ ! -d /tmp/.X11-unix ]] || mount -t tmpfs -o mode=1777 sockets /tmp/.X11-unix
	open_display
	mkfifo tcp_display
	Xvfb :7 -displayfd 3 -nolock -listen tcp -nolisten unix -nolisten local -noreset "${xvfb_options[@]}" 3>tcp_display \
		>/dev/null 2>&1 &
	read -r -t $DEADLINE_S number <tcp_display
	DISPLAY=127.0.0.1:$number "${trace[@]}" xdotool getmouselocation >/dev/null
	grep -Eq "$signs" trace || fail "the trace misses a program that does use the network"
	rm trace

	export DEBUGINFOD_URLS=http://127.0.0.1:$((6000 + number))
	options "$everything"
	environment+=("$bad_machine" "BAD_DISPLAY=$DISPLAY")
	for name in "127.0.0.1:$number" ":$number"; do
		environment+=("DISPLAY=$name")
		launch "${trace[@]}" "$culprit" run -- "$game" --pace 10 --cpu 4 --log presents.jsonl
		wait_for_line "hotkeys are off on X display $name"
		wait_for "samples" has_samples
		"${trace[@]}" "$culprit" ctl capture >/dev/null 2>&1 || true
		kill -TERM "$("$culprit" ctl status | jq .pid)"
		reap
		((status == 0)) || fail "the game ended with status $status"
	done
	folder=$(recording)
	"${trace[@]}" "$culprit" report --no-code --html page.html
	"${trace[@]}" "$culprit" report >/dev/null
	"${trace[@]}" "$culprit" annotate kit_spin_for >annotation 2>&1 || fail "$(<annotation)"
	"${trace[@]}" "$culprit" compare "$folder" "$folder" >/dev/null
	"${trace[@]}" "$culprit" list >/dev/null
	env "${stack[@]}" "${trace[@]}" "$culprit" doctor >/dev/null 2>&1 || true
	! grep -E "$signs" trace || fail "the network was touched"
	grep -q "default-src 'none'" page.html || fail "the page may load what it likes"
	! grep -Eo '<(script|link|img|iframe)[^>]* (src|href)=|@import|url\(.?(https?:|//)' page.html || fail "the page names a resource"
	figure "$(grep -c 'socket(' trace) sockets were opened, none to a network"
}

has_samples() {
	"$culprit" report --function kit_spin_for
}
