#!/usr/bin/env bash
# User and host names in the page, the trace and JSON.
# shellcheck disable=SC2088 # The tildes in quotes are the command's.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/sample.sh
source "$(dirname "$0")/sample.sh"

unset USER LOGNAME SUDO_USER

# becomes TEXT EXPECTED...: each TEXT, as a slow frame's detail, is redacted to its EXPECTED.
becomes() {
	jq -cn '{type: "start", format: 1}, ($ARGS.positional | range(0; length; 2) as $i | {type: "slow", detail: .[$i]})' \
		--args "$@" >events.jsonl
	exits 0 "${launcher[@]}" "$culprit" report --json events.jsonl
	jq -r '.slow[].detail' stdout >details
	diff details <(printf '%.0s%s\n' "$@") || fail "the details differ"
}
launcher=()

test_any_home_folder_becomes_a_tilde() {
	becomes "$PWD/save.dat, 3 reads" '~/save.dat, 3 reads' \
		"cannot open $PWD." 'cannot open ~.' \
		"font=\"/home/bob/a.ttf\" or /var/home/bob/b.ttf" 'font="~/a.ttf" or ~/b.ttf' \
		'Z:\home\bob\Games\x.pak' '~\Games\x.pak' \
		/run/host/home/bob/lib.so '~/lib.so' \
		/root/x '~/x' \
		$'no file\xEF\xBF\xBD/home/bob\xE2\x80\xA6' $'no file\xEF\xBF\xBD~\xE2\x80\xA6' \
		.../carol/.local/share/Steam/x '~/.local/share/Steam/x'
}

test_other_places_lose_the_name_and_keep_the_rest() {
	becomes /run/media/bob/SD/x /run/media/USER/SD/x \
		/media/carol/disk/x /media/USER/disk/x \
		/pfx/drive_c/users/dave/AppData/x /pfx/drive_c/users/USER/AppData/x \
		'C:\Users\Erin Smith\x' 'C:\Users\USER\x' \
		/pfx/drive_c/users/steamuser/x /pfx/drive_c/users/steamuser/x \
		/opt/ui/home/icons/x /opt/ui/home/icons/x \
		/rooted/x /rooted/x \
		'/home/%s/x' '/home/%s/x'
}

test_the_name_in_another_users_recording_is_found_wherever_it_stands() {
	becomes 'saved by robert' 'saved by USER' \
		/mnt/disk/Robert/x /mnt/disk/USER/x \
		$'hello robert\xEF\xBF\xBD' $'hello USER\xEF\xBF\xBD' \
		robert_1.sav USER_1.sav \
		'roberts, robert_update' 'roberts, robert_update' \
		/home/robert/x '~/x'
}

test_a_name_that_is_a_word_changes_no_words() {
	USER=game becomes 'the game is in /opt/game/game.c' 'the game is in /opt/game/game.c' /home/game/x '~/x'
	USER=deck becomes 'a deck of cards' 'a deck of cards' /run/media/deck/SD /run/media/USER/SD
	USER=max becomes 'std::max(box.max, 1) at max speed' 'std::max(box.max, 1) at max speed' \
		/mnt/max/maxim /mnt/USER/maxim max@example USER@example
	"$recorder" out quake record
	exits 0 "$culprit" report out --json --no-redact
	mv stdout plain
	for USER in game file will frame pipeline; do
		exits 0 env USER="$USER" "$culprit" report out --json
		cmp stdout plain
	done
}

test_the_host_is_not_named() {
	launcher=(unshare --user --map-root-user --uts sh -c 'hostname zanzibar.lan && exec "$@"' -)
	"${launcher[@]}" true || { echo "skipped: there are no user namespaces" && return; }
	becomes 'joined zanzibar.lan' 'joined HOST' /var/cache/fonts-zanzibar/x /var/cache/fonts-HOST/x
}

test_no_output_holds_the_name_unless_asked() {
	local run=$PWD/run flag output
	export USER=wilhelmina
	hostile="in $PWD/x of wilhelmina" sample_run run
	sensor_log >run/frames.csv
	for flag in --no-redact ""; do
		"$culprit" report "$run" $flag --json --html page.html --trace trace.json >report.json
		"$culprit" compare "$run" "$run" $flag --json --html compare.html >compare.json
		for output in page.html trace.json report.json compare.html compare.json; do
			if [[ $flag ]]; then
				has $output "$PWD/"
			else
				has $output '~/'
				lacks $output wilhelmina
				lacks $output "$PWD"
			fi
		done
	done
}

test_the_path_in_a_report_can_be_given_back() {
	"$recorder" .local/state/culprit quake exit
	exits 0 "$culprit" report --json
	json_holds '.path | startswith("~/.local/state/culprit/quake/")'
	exits 0 "$culprit" report "$(jq -r .path stdout)"
	has stdout "Recording $PWD/.local/state/culprit/quake/"
}

run_tests
