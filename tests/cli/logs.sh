#!/usr/bin/env bash
# `culprit report` on frame logs, as their tools write them and as spreadsheets save them.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

figures='.reason == "imported" and .frames == 200 and .p99_ms == 12.5 and .max_ms == 62.5 and .seconds == 2.55'

# rows FORMAT: 200 frames of 12.5 ms, one of them 62.5. The format has RATE, MS, US, HALF (of the ms) and NS.
rows() {
	awk -v format="$1" 'BEGIN { for (i = 1; i <= 200; i++) {
		ms = i == 120 ? 62.5 : 12.5; t += ms; row = format
		gsub(/RATE/, 1000 / ms, row); gsub(/MS/, ms, row); gsub(/US/, ms * 1000, row); gsub(/HALF/, ms / 2, row)
		gsub(/NS/, sprintf("%.0f", t * 1e6), row); gsub(/SPARSE/, sprintf("%.0f", i * 1e8), row); print row } }'
}

system() {
	printf '%s\n' os,cpu,gpu,ram,kernel,driver,cpuscheduler 'Arch,Ryzen 5,Radeon,16384000,6,,schedutil'
}

mangohud() {
	system
	echo fps,frametime,cpu_load,gpu_load,elapsed
	rows "${1:-RATE,MS,20.25,0,NS}"
}

reads_right() {
	exits 0 "$culprit" report --json "$1"
	json_holds "$figures and ${2:-true}"
}

refused() {
	exits 1 "$culprit" report "$1"
	has stderr "$2"
}

test_mangohud_of_each_version() {
	mangohud >log.csv
	reads_right log.csv '.gpu == "Radeon" and .sampled == false and has("caveat") == false and has("gpu_ms") == false'
	json_holds '[.slow[] | [.frame, .ms, .usual_ms, .cause]] == [[120, 62.5, 12.5, "unattributed"]]'
	json_holds '.causes == {unattributed: {count: 1, ms: 50}} and .low_1_avg > 26.66 and .low_1_avg < 26.67'
	mangohud RATE,US,20,0,NS >log.csv
	reads_right log.csv
	mangohud | sed -e '1i v1\n0.8.1\n-----SYSTEM INFO-----' -e '3i -----FRAME METRICS-----' >log.csv
	reads_right log.csv '.gpu == "Radeon"'
	mangohud | sed '3a 1.1e-06,8.7e+08,0,0,5000000' >log.csv
	reads_right log.csv '(.caveat | contains("Skipped 1 row"))'
	(system && rows RATE,20,0,SPARSE | sed 's/000$//') >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.sampled and .frames == 200 and .max_ms == 62.5 and .seconds == 20'
}

test_samples_are_said_to_be_so() {
	mangohud RATE,MS,20,0,SPARSE >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.sampled and .frames == 200 and .seconds == 20 and .to_s == 20 and .sensors.cpu_load.seconds == 20'
	json_holds '.verdict == "Samples cannot show how many stutters there were. 1 of 200 sampled frames was slow."'
	exits 0 "$culprit" report log.csv --to 10
	has stdout "Samples cannot show whether there were stutters. 0 of 100 sampled frames were slow."
	has stdout "Length 10.0 s, 100 samples"
	has stdout "holds samples and not every frame"
	exits 0 "$culprit" compare --json log.csv log.csv
	json_holds '.sides[0].runs[0].seconds == 20'
	mangohud RATE,MS,20,0, >log.csv
	reads_right log.csv '(.caveat | contains("may be samples"))'
}

# own_log SLOW [ORDINARY]: 300 frames of 10 ms, three of them 80, with these words in the column of causes.
own_log() {
	awk -v slow="$1" -v ordinary="${2-}" 'BEGIN { print "fps,frametime,elapsed,frame,MsGPUBusy,cause"
		for (i = 2; i <= 301; i++) { ms = i % 100 == 50 ? 80 : 10; t += ms
			printf "%s,%s,%.0f,%d,,%s\n", 1000 / ms, ms, t * 1e6, i, ms == 80 ? slow : ordinary } }'
}

test_causes_that_were_edited_hide_no_stutter_and_make_none() {
	own_log "" >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.causes == {unattributed: {count: 3, ms: 210}} and (.caveat | contains("found by their length"))'
	own_log Sleep >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.causes == {sleep: {count: 3, ms: 210}} and has("caveat") == false'
	own_log SLEEP N/A >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.causes == {sleep: {count: 3, ms: 210}}'
}

# The game may have been played with a high slow_ms.
test_a_log_in_its_folder_is_not_judged_again() {
	mkdir run
	own_log "" >run/frames.csv
	exits 0 "$culprit" report --json run
	json_holds '.frames == 300 and .slow == []'
}

test_presentmon_of_each_version() {
	local ids=Application,ProcessID,SwapChainAddress
	(echo //GameName=x && echo $ids,msBetweenPresents,msGPUActive && rows game.exe,7,0x1,MS,4) >log.csv
	reads_right log.csv '.game == "game.exe" and .gpu_ms == 4'
	(echo $ids,CPUBusy,CPUWait,GPUBusy && rows game.exe,7,0x1,HALF,HALF,NA) >log.csv
	reads_right log.csv 'has("gpu_ms") == false'
	(echo $ids,FrameTime && rows 'dwm.exe,1,0x2,5\ndwm.exe,1,0x2,5\ngame.exe,7,0x1,MS' && echo game.exe,7,0x3,9) >log.csv
	reads_right log.csv '(.caveat | contains("3 swapchains"))'
	(echo $ids,MsBetweenPresents,MsGPUBusy && echo game.exe,7,0x1,NA,NA && rows game.exe,7,0x1,MS,3) >log.csv
	reads_right log.csv '.gpu_ms == 3 and has("caveat") == false'
}

test_a_spreadsheet_changes_nothing() {
	local change
	mangohud >clean.csv
	for change in 's/,/;/g' 's/,/\t/g' 's/,/;/g; s/\./,/g' 's/,/","/g; s/.*/"&"/; s/\./,/g' '1s/^/\xEF\xBB\xBF/' 's/$/\r/' \
		's/$/\n,,,\n/' 's/$/,,,/' '1i "My run; take 2' 's/,/ , /g' 's/fps,frametime/FPS,Frame Time/' \
		's/,/;/g; s/\./,/g; s/000000$/.000.000/' 's/,[0-9]*00$/,1.23E+09/'; do
		sed "$change" clean.csv >log.csv
		reads_right log.csv '.gpu == "Radeon" and has("caveat") == false'
	done
	iconv -t UTF-16 clean.csv >log.csv
	reads_right log.csv
	mangohud RATE,US,20,0,NS | sed -E 's/,([16]2)500,/,"\1,500",/; s/,20,/,20.5,/' >log.csv
	reads_right log.csv
	(mangohud && echo Total,2550,,,) >log.csv
	reads_right log.csv
}

test_a_quoted_cell_may_hold_quotes_separators_and_line_ends() {
	mangohud | sed '2s/Radeon/ "Radeon ""XT"", 8 GB" /; 50s/,20.25,/,"a\nb",/' >log.csv
	reads_right log.csv '.gpu == "Radeon \"XT\", 8 GB" and has("caveat") == false'
	mangohud | sed '2s/Radeon/Radeon 27"/' >log.csv
	reads_right log.csv '.gpu == "Radeon 27\""'
	(mangohud && echo '80,"1"2",20,0,9e9') >log.csv
	reads_right log.csv '(.caveat | contains("Skipped 1 row"))'
}

test_a_torn_last_row_is_skipped_and_a_whole_one_is_not() {
	(mangohud && printf 80,1) >log.csv
	reads_right log.csv 'has("caveat") == false'
	mangohud | head -c -1 >log.csv
	reads_right log.csv
}

test_what_cannot_be_read_is_told_why() {
	mangohud | tr . , >log.csv
	refused log.csv "commas both part the cells and mark the decimals"
	printf '%s\n' Application,MsBetweenPresents 'a,"16,667"' >log.csv
	refused log.csv "decimals or thousands"
	printf '%s\n' '0.1% Min FPS,1% Min FPS,Average FPS' 1,2,3 >log.csv
	refused log.csv "summary, which holds no frames"
	mangohud | sed -n 1,3p >log.csv
	refused log.csv "has no frames"
	(mangohud && echo '"' && head -c 2000000 /dev/zero | tr '\0' 1) >log.csv
	refused log.csv "a quote may be left open"
	mangohud | sed '50s/^/"/' >log.csv
	refused log.csv "a quote is left open"
	truncate -s 5G log.csv
	refused log.csv "4 GiB"
}

test_a_range_keeps_its_frames_and_their_stutters() {
	mangohud >log.csv
	exits 0 "$culprit" report log.csv --json --from 1.001 --to 2.001
	json_holds '.frames == 76 and [.slow[].frame] == [120]'
	exits 0 "$culprit" report log.csv --json --to 1.001
	json_holds '.frames == 80 and .fps == 80 and .slow == []'
	exits 1 "$culprit" report log.csv --from 9
	has stderr "run from 0.0 s to 2."
	exits 2 "$culprit" report log.csv --from 2 --to 1
	exits 2 "$culprit" report log.csv --from soon
}

test_a_pause_in_recording_keeps_times_and_numbers() {
	printf '%s\n' fps,frametime,elapsed,frame,cause 100,10,1e9,7, 100,10,1.01e9,8, 100,10,9e9,800, 20,50,9.05e9,801,gpu >log.csv
	exits 0 "$culprit" report log.csv --json
	json_holds '.sampled == false and [.slow[] | [.frame, .t, .cause]] == [[801, 9.05, "gpu"]]'
	exits 0 "$culprit" report log.csv --json --from 1.005
	json_holds '.frames == 3 and .slow[0].frame == 801'
}

test_an_output_never_replaces_an_input_nor_is_left_half_written() {
	mangohud >log.csv
	ln -s log.csv link
	exits 1 "$culprit" report log.csv --html link
	has stderr "will not be overwritten"
	reads_right log.csv
	echo before >page.html
	exits 1 bash -c "trap '' XFSZ; ulimit -f 1; exec \"\$culprit\" report log.csv --html page.html"
	same "$(cat page.html) $(find . -name '.culprit-*')" "before "
	exits 0 "$culprit" report log.csv --html page.html --trace trace.json
	has page.html "<html"
	json_holds '.traceEvents | length > 200' trace.json
}

test_frames_are_written_for_other_tools_with_no_gap_in_a_sensor() {
	{
		system
		echo fps,frametime,gpu_temp,gpu_power,elapsed,frame,MsGPUBusy,cause,battery_power
		printf '%s\n' 1,1000,,,1e9,2,,, 1,1000,60,,2e9,3,7.25,,9 0.5,2000,,,4e9,4,,file, 1,1000,70,,5e9,9,,,
	} >frames.csv
	exits 0 "$culprit" report frames.csv --csv quake.csv
	same "$(<stdout)$(<stderr)" ""
	same "$(head -n 2 quake.csv)" "$(system)"
	same "$(tail -n +3 quake.csv | cut -d, -f2,7,11,16-19,23)" "frametime,gpu_temp,gpu_power,elapsed,frame,MsGPUBusy,cause,battery_power
1000.0000,60,,1000000000,2,,,
1000.0000,60,,2000000000,3,7.2500,,9.0
2000.0000,60,,4000000000,4,,file,
1000.0000,70,,5000000000,9,,,"
	exits 1 "$culprit" report frames.csv --csv frames.csv
	mangohud RATE,MS,20,0,SPARSE >log.csv
	exits 1 "$culprit" report log.csv --csv quake.csv
	has stderr "no single frames"
}

test_a_long_run_is_told_how_to_fit_other_tools() {
	(echo fps,frametime && awk 'BEGIN { for (i = 0; i < 500100; i++) print "125,8" }') >log.csv
	exits 0 "$culprit" report log.csv --csv all.csv
	has stderr "500100 frames, and FlightlessSomething takes 500000; with --to 4000 it fits"
	exits 0 "$culprit" report log.csv --csv part.csv --to 4000
	same "$(<stderr)" ""
}

# CULPRIT_TEST_LOGS names a folder of published logs; docs/command.md lists them.
test_published_logs() {
	local name frames fps p99
	[[ -n ${CULPRIT_TEST_LOGS-} ]] || { echo "skipped: CULPRIT_TEST_LOGS is not set" && return; }
	while read -r name frames fps p99; do
		exits 0 "$culprit" report --json "$CULPRIT_TEST_LOGS/$name.csv"
		json_holds ".frames == $frames and (.fps - $fps | fabs) < 0.006 and .p99_ms == $p99"
	done <<-END
		mangohud-0.8 200 120.05 9.299
		presentmon-1x 1171 76.76 16.829
		presentmon-2x-early 258 88.89 12.091
		presentmon-2x-later 18 69.43 16.881
	END
}

test_a_lasting_change_is_one_slowdown_and_a_log_counts_every_frame() {
	{
		system
		echo fps,frametime,elapsed
		awk 'BEGIN { for (i = 0; i < 900; i++) {
			ms = i == 0 ? 900 : i == 400 ? 133 : i == 700 ? 3016 : i >= 300 && i < 450 ? 33 : 16; t += ms
			printf "%.3f,%d,%.0f\n", 1000 / ms, ms, t * 1e6 } }'
	} >log.csv
	exits 0 "$culprit" report --json log.csv
	json_holds '.frames == 900 and [.slow[].ms] == [900, 133, 3016] and .causes.unattributed == {count: 3, ms: 3984}'
	json_holds '.slowdown_count == 1 and (.slowdowns[0] | .frames == 150 and .usual_ms == 16 and .seconds == 5.05)'
	exits 0 "$culprit" report log.csv
	has stdout "A slowdown, from 5.7 s, was 5.0 s at 29.7 fps instead of 62.5."
	exits 0 "$culprit" report --json --from 12 log.csv
	json_holds '.slowdown_count == 0 and has("slowdowns") == false'
}

test_a_range_inside_a_long_slowdown_leads_with_it() {
	{
		system
		echo fps,frametime,elapsed
		awk 'BEGIN { for (i = 0; i < 3800; i++) {
			ms = i < 3000 ? 20 : 50; t += ms
			printf "%.3f,%d,%.0f\n", 1000 / ms, ms, t * 1e6 } }'
	} >log.csv
	exits 0 "$culprit" report --from 70 log.csv
	has stdout "A slowdown, from 60.0 s, was 40.0 s at 20.0 fps instead of 50.0."
}

run_tests
