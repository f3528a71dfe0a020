#!/usr/bin/env bash
# A smoke test of the live probe: it must see each kind of stall that only /proc shows, at least once. That holds on a
# busy machine too. The replay corpus holds the accuracy.
set -euo pipefail

results=$(mktemp -d --tmpdir culprit-test.XXXXXX)
trap 'rm -rf "$results"' EXIT
CULPRIT_BUILD=${1:?usage: bench/stalls/test.sh BUILD_DIR} "$(dirname "$0")/../blame" --misses --keep "$results" smoke

failures=$(jq -rn '
	def is_seen: (.event.parts[.kind] // 0) > .planted_ms / 10;

	input |
	(select(.interruptions > 0) | "sleeps or reads were cut short"),
	(["file", "paging", "sleep", "lock", "stopped"] - (.stalls | map(select(is_seen).kind)) | .[] | "no \(.) stall was seen")
	| "FAILED: \(.)"' "$results/judged.jsonl")
echo "$failures"
[[ -z $failures ]]
