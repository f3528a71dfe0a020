#!/usr/bin/env bash
# A capture whose start has been dropped gives exactly the verdicts of its run. Each replay of the corpus is played to a
# log that keeps only one second, and captured every two.
# shellcheck source=tests/replay/common.sh
source "$(dirname "$0")/common.sh"

test_captures_agree_with_their_runs() {
	local name capture slow captures=0 compared=0

	for name in $(replays); do
		unpack "$name"
		mkdir "$name"
		exits 0 "$recapture" "$name.bin" "$name" 1
		exits 0 "$culprit" replay --keep "$name/whole" "$name.bin"
		for capture in "$name"/[1-9]*; do
			exits 0 "$culprit" replay "$capture"
			! grep -q 'from 0\.0 s' stderr || continue
			slow=$("$here/agree" "$culprit" "$name"/whole/*/* "$capture") || fail "$capture differs"
			((captures += 1, compared += slow, 1))
		done
	done
	echo "$captures captures agree on $compared slow frames"
	((captures >= 5 && compared >= 50)) || fail "too little was compared"
}

run_tests
