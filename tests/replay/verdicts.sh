#!/usr/bin/env bash
# Replays the corpus, scores the verdicts against the games' own records, and holds the result to accuracy.txt.
# shellcheck source=tests/replay/common.sh
source "$(dirname "$0")/common.sh"

test_the_accuracy_is_as_recorded() {
	local name

	for name in $(replays); do
		unpack "$name"
		exits 0 "$culprit" replay --json "$name.bin"
		# A field that was renamed would else be read as 0 with no sign.
		lacks stderr "does not know"
		jq -cn --arg scenario "$name" --slurpfile record <(xz -dc "$here/corpus/$name.jsonl.xz") \
			--slurpfile events <(jq -c '.slow[]' stdout) -f "$here/../../bench/stalls/judge.jq"
	done >judged.jsonl
	jq -rs -f "$here/accuracy.jq" judged.jsonl >found
	diff -u "$here/accuracy.txt" found && return
	echo "FAILED: the verdicts have changed. If that is for the better, apply the above to tests/replay/accuracy.txt."
	exit 1
}

test_the_corpus_names_no_machine() {
	local file

	for file in "$here"/corpus/*; do
		xz -dc "$file" | tr -c '[:print:]' '\n' >text
		grep -q 'present' text || fail "$file could not be searched"
		! grep -E '/(home|root|tmp|work|mnt|media)/|/users/[a-z]|/run/user/' text | grep -v /users/USER ||
			fail "$file holds a path of the machine that recorded it"
	done
	(($(cat "$here"/corpus/* | wc -c) < 4000000)) || fail "the corpus has grown past 4 MB"
}

run_tests
