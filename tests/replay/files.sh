#!/usr/bin/env bash
# Files that are damaged, cut, foreign or newer each get one clear line.
# shellcheck source=tests/replay/common.sh
source "$(dirname "$0")/common.sh"

# says STATUS FILE TEXT
says() {
	exits "$1" "$culprit" replay "$2"
	same "$(wc -l <stderr)" 1
	has stderr "$3"
	[[ -z $(ls tmp) ]] || fail "a temporary folder was left"
	if (($1 == 0)); then has stdout "Frame rate"; else same "$(<stdout)" ""; fi
}

# The offsets of the blocks of zink_lavapipe.bin, as $blocks.
unpack_blocks() {
	local at size

	unpack zink_lavapipe
	size=$(wc -c <zink_lavapipe.bin)
	at=$(sed '/^$/q' zink_lavapipe.bin | wc -c)
	for (( ; at < size; at += 12 + $(od -An -tu4 -j $((at + 4)) -N4 zink_lavapipe.bin))); do
		blocks+=("$at")
	done
}
blocks=()

test_what_is_no_such_file_is_refused() {
	: >empty
	says 1 empty "empty holds no observations of Culprit's"
	says 1 "$here/../cli/format-1/flight.bin" "holds no observations of Culprit's"
	says 1 missing "missing cannot be read: No such file"
	mkfifo pipe
	says 1 pipe "it is not a regular file"
	says 1 "$here/../cli/format-1" "has no observations; record with \`culprit run -o observations -- GAME\`"
	printf 'culprit observations 2\n' >newer
	says 1 newer "was written by a newer Culprit"
}

test_a_near_miss_is_told_what_to_type() {
	unpack zink_lavapipe
	mkdir -p captures/1
	mv zink_lavapipe.bin captures/1/observations.bin
	mkdir captures/2 captures/3
	cp captures/1/observations.bin captures/2/
	truncate -s -1000 captures/2/observations.bin
	says 0 captures "captures/2/observations.bin"
	exits 1 "$culprit" report captures/1/observations.bin
	has stderr "is for \`culprit replay\`"
}

test_a_cut_file_is_replayed_as_far_as_it_goes() {
	unpack_blocks
	head -c 1000 zink_lavapipe.bin >cut.bin
	says 1 cut.bin "is cut short before its first observation"
	head -c $((blocks[1] + 20)) zink_lavapipe.bin >cut.bin
	says 1 cut.bin "is cut short, and has no frame to report"
	head -c $((blocks[6] + 20)) zink_lavapipe.bin >cut.bin
	says 0 cut.bin "is cut short; the replay covers frames 2 to"
	head -c "${blocks[6]}" zink_lavapipe.bin >cut.bin
	says 0 cut.bin "or the file was cut; the replay covers frames 2 to"
}

test_a_replay_stops_at_damage_or_a_gap() {
	unpack_blocks
	{ head -c "${blocks[6]}" zink_lavapipe.bin && tail -c +$((blocks[7] + 1)) zink_lavapipe.bin; } >gap.bin
	says 0 gap.bin "lacks some observations; the replay covers frames 2 to"
	printf 'damage' | dd of=zink_lavapipe.bin bs=1 seek=$((blocks[6] + 100)) conv=notrunc status=none
	says 0 zink_lavapipe.bin "is damaged; the replay covers frames 2 to"
}

test_facts_of_a_newer_version_are_left_out_with_a_warning() {
	unpack zink_lavapipe
	LC_ALL=C sed '0,/ wait\.wchan:/s// wait.novel:/' zink_lavapipe.bin >newer.bin
	says 0 newer.bin "such as \`wait.novel\`, so its verdicts may differ"
}

test_a_reader_that_stops_early_leaves_no_folder() {
	unpack native_long
	"$culprit" replay --json native_long.bin | head -c 1 >stdout || true
	[[ -z $(ls tmp) ]] || fail "a temporary folder was left"
}

test_a_kept_replay_is_a_recording() {
	unpack zink_lavapipe
	exits 0 "$culprit" replay --keep kept zink_lavapipe.bin
	mv stdout replayed
	exits 0 "$culprit" report "$PWD/kept"
	diff replayed stdout || fail "the report differs"
}

run_tests
