# Rows of bench/profile's first table, from the hot game's log: name, planted, slow, three shares, and a verdict.
include "profile";

def percent: "\(. * 1000 | round / 10)%";
def causes_of_misses: map(select(is_pinned | not).event.cause) | group_by(.) | map("; \(length) unpinned \(.[0])") | join("");

. as $presents | $report[0] | stalls($presents) | group_by(.stall != "loop")[]
	| (.[0].stall == "loop") as $is_loop | map(select(.event)) as $slow
	| [$slow | select(length > 0) | share(.event.function == .function), share(is_pinned)] as $shares
	| ["\($name): \(.[0].stall)", length, ($slow | length), ($shares[0, 1] // 0 | percent),
		if $is_loop then $annotation[0] | hottest_line | if .text | contains("STIR_16") then .share else 0 end | percent
		else "-" end,
		(if ($shares | min // 0) * 100 >= $target then "met" else "missed" end) + ($slow | causes_of_misses)]
	| @tsv
