#!/usr/bin/env bash
# `culprit report --html` and `culprit compare --html`, in Chromium.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/sample.sh
source "$(dirname "$0")/sample.sh"
# shellcheck source=tests/cli/browser.sh
source "$(dirname "$0")/browser.sh"

open_sample() {
	sample_run run
	exits 0 "$culprit" report run --html page.html
	open_page page.html
}

nothing_was_injected() {
	same "$(grep -o 'id="data">.*' page.html | tr -cd '<')" '<'
	page_holds 'document.images.length === 0 && document.scripts.length === 2'
	page_holds '!/undefined|NaN|\[object/.test(document.querySelector("main").textContent)'
	page_is_quiet
}

# canvas_has SELECTOR RED,GREEN,BLUE
canvas_has() {
	page_holds "{
		const canvas = document.querySelector('$1 canvas'), [red, green, blue] = [$2];
		canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some((value, i, all) =>
			i % 4 === 0 && Math.hypot(value - red, all[i + 1] - green, all[i + 2] - blue) < 4);
	}"
}

test_hostile_names_stay_text_in_every_section() {
	open_sample
	shows h1 "3 stutters cost"
	shows h1 "on thread </script>"
	shows '#advice' "Developer"
	shows '#timeline' "no frame log"
	shows '#map' "place $hostile"
	shows '#memory' "sockets $hostile"
	shows '#messages' "message $hostile"
	shows '#frame' "zone $hostile"
	shows '#frame' "mark $hostile"
	canvas_has '#timeline' 254,153,0
	nothing_was_injected
}

test_the_list_answers_to_clicks_and_keys() {
	open_sample
	shows '#frame' "detail of pipeline"
	click '.list tbody tr:nth-child(2)'
	shows '#frame' "detail of file"
	press ArrowDown Enter
	shows '#frame' "GPU queue 0"
	click '.list th:nth-child(3) button'
	shows '.list tbody tr' "file"
	click '#frame button'
	shows .range "0:11.00 to 0:13.00"
	page_is_quiet
}

test_the_longest_stutters_keep_their_inside_when_not_all_fit() {
	awk 'BEGIN {
		print "{\"type\":\"start\",\"t\":0,\"format\":1}"
		for (i = 1; i <= 6000; i++)
			printf "{\"type\":\"slow\",\"t\":%d,\"ms\":%d,\"cause\":\"cpu\",\"parts\":{},\"detail\":\"number %d %01000d\"}\n",
				i, 50 + i * 7 % 6000, i, 0
	}' >events.jsonl
	exits 0 "$culprit" report . --html page.html
	(($(stat -c %s page.html) < 3300000)) || fail "the details are not bounded"
	open_page page.html
	shows '#stutters' "of 6,000"
	shows '#frame' "number 857 "
	click '.list tbody tr'
	press End Enter
	shows '#frame' "50.0 ms"
	shows '#frame' "The page has room for"
	page_is_quiet
}

test_a_thinned_log_keeps_every_stutter_and_zooms() {
	frame_log 250000 10 100 >log.csv
	exits 0 "$culprit" report log.csv --html page.html
	open_page page.html
	shows '#stutters' "of 2,500"
	shows '#frame' "41.0 ms"
	shows '#timeline' "longest of 3 frames"
	same "$(evaluate '[...document.querySelectorAll("section")].map(each => each.id).join()')" \
		advice,timeline,distribution,causes,stutters,run

	local whole dragged
	whole=$(evaluate 'document.querySelector(".range").value')
	mouse Pressed '#timeline canvas' 0.4
	mouse Released '#timeline canvas' 0.6
	dragged=$(evaluate 'document.querySelector(".range").value')
	[[ $dragged != "$whole" ]] || fail "dragging did not zoom"
	press ArrowRight
	page_holds "document.querySelector('.range').value > '$dragged'"
	press 0
	shows .range "$whole"
	nothing_was_injected
}

test_a_comparison_shows_verdicts_and_both_runs_in_either_theme() {
	frame_log 3000 10 100 >'<b>fast.csv'
	frame_log 3000 14 100 >slow.csv
	exits 0 "$culprit" compare '<b>fast.csv' slow.csv --html page.html
	open_page page.html
	shows '#figures' "<b>fast.csv"
	shows '#figures' "worse"
	canvas_has '#distribution' 0,114,178
	canvas_has '#timeline' 224,112,0
	click '#theme'
	canvas_has '#timeline' 86,180,233
	nothing_was_injected
}

browser_start "$scratch/browser"
trap 'browser_stop; rm -rf "$scratch"' EXIT
run_tests
