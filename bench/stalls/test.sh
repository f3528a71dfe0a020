#!/usr/bin/env bash
# A short run of bench/blame. Its limits allow for a noisy machine, but not for a cause or a place that is never found.
set -euo pipefail

results=$(mktemp -d --tmpdir culprit-test.XXXXXX)
trap 'rm -rf "$results"' EXIT
CULPRIT_BUILD=${1:?usage: bench/stalls/test.sh BUILD_DIR} "$(dirname "$0")/../blame" --misses --keep "$results" smoke

failures=$(jq -rn '
	def share(test): (map(select(test)) | length) / length;
	def at_least($share; test; $what): select(share(test) < $share) | "under \($share * 100)% of \($what)";
	def right: .verdict == "right";

	input |
	(select(.interruptions > 0) | "sleeps or reads were cut short"),
	(select(.phantoms | length > 3) | "slow frames were reported that the game did not have"),
	(.stalls | map(select(.verdict | IN("not slow", "machine") | not))
		| (select(length < 36) | "only \(length) stalls could be scored"),
		at_least(0.8; right; "all stalls were named rightly"),
		(group_by(.kind)[] | select(length >= 3) | at_least(0.5; right; "\(.[0].kind) stalls were named rightly")),
		(group_by(.place)[] | at_least(0.5; right; "stalls on \(.[0].place) were named rightly")),
		(map(select(.kind | IN("stopped", "gpu") | not))
			| at_least(0.75; .event.thread == .thread; "stalls were found on their own thread")))
	| "FAILED: \(.)"' "$results/judged.jsonl")
echo "$failures"
[[ -z $failures ]]
