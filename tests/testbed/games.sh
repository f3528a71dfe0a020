# shellcheck shell=bash
# Large games under a window manager. They keep no log of their frames, so the summary is checked against frames.csv
# and against the timeline of what the test did.
# shellcheck disable=SC2016 # jq expands the filters.
# shellcheck source=tests/testbed/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

recorded_frames() {
	wc -l <"$(recording)/frames.csv"
}

has_recorded() {
	(($(recorded_frames) >= $1))
}

# play_through WINDOW_NAME: for a game that has just loaded.
play_through() {
	mark loaded
	window=$(window_named "$1")
	activate "$window"
	# A software driver compiles in the first frames of a level. They may count as loading or as play.
	wait_for "the level's first frames" has_recorded $(($(recorded_frames) + 60))
	mark play
	sleep 20
	minimise_for 10
	sleep 10
	unfocus_for 5
	sleep 10
	close_game
}

check_headline() {
	make_report
	jq_options=(--rawfile csv "$(recording)/frames.csv" --slurpfile timeline timeline.jsonl)
	definitions='
		def is_in($steps): .t as $t | any($steps[]; $t > .t + 1 and $t < .until_t - 1);
		def lasting: map(.until_t - .t) | add // 0;
		[$csv | split("\n")[3:-1][] | split(",") | {ms: (.[1] | tonumber), t: (.[15] | tonumber / 1e9)}] as $frames |
		def frames_in($steps): $frames | map(select(is_in($steps)));
		[range($timeline | length - 1) as $i | $timeline[$i] | .until_t = $timeline[$i + 1].t] as $steps |
		($steps | map(select(.step == "play"))) as $play |
		($steps | map(select(.step == "minimised" or .step == "unfocused"))) as $hidden |
		# The hidden stretches in which the game ran at under half the rate that it had just before.
		($hidden | map(select((frames_in([.]) | length) / (.until_t - .t - 2)
			< (frames_in([{t: (.t - 4), until_t: .t}]) | fps) / 2))) as $slowed |'

	check "loading, but only before play" 'outside("loading_s") | between(0.1; $play[0].t + 1)'
	check "no long stutter in the loading screens" \
		'stutters | map(select(.t < $timeline[0].t and .ms > 250).frame) | equals([])'
	check "every slow frame of play to count" \
		'events("slow") | map(select(is_in($play) and (.phase == "loading" or .phase == "away")).frame) | equals([])'
	check "the game to be away while it was hidden and slowed, and never in play" \
		'outside("away_s") | between(0.7 * ($slowed | lasting); 2 + ($hidden | lasting))'
	check "no stutters meanwhile" 'stutters | map(select(is_in($slowed)).frame) | equals([])'
	check "no freeze but those of play" \
		'outside("frozen_s") | between(0; $frames | map(select(.t > $play[0].t and .ms >= 2000).ms / 999) | add // 0)'
	check "the rate of play" '[frames_in($play), frames_in($play + $hidden - $slowed) | fps] as $rates
		| summary.fps | between(0.85 * ($rates | min); 1.15 * ($rates | max))'
	conclude
}

test_luanti_has_a_headline_about_play() {
	printf '%s\n' 'screen_w = 480' 'screen_h = 360' 'viewing_range = 40' 'fixed_map_seed = 1' 'enable_sound = false' \
		'enable_damage = false' 'continuous_forward = true' 'autojump = true' 'update_information_url =' \
		'debug_log_level = info' >luanti.conf
	mkdir world
	echo 'gameid = minetest' >world/world.mt
	open_desktop
	launch_real_game --gl -o record -- luanti --config luanti.conf --logfile luanti.log --world "$scratch/world" --go
	wait_for "the world to be loaded" grep -q 'afterContentReceived() done' luanti.log
	play_through '^(Luanti|Minetest)'
	check_headline
}

# With --profile-time the kart drives itself.
test_supertuxkart_has_a_headline_about_play() {
	open_desktop
	launch_real_game -o record -- stdbuf --output=L supertuxkart --render-driver=vulkan --no-sound --windowed \
		--screensize=480x360 --track=sandtrack --numkarts=2 --seed=1 --profile-time=600
	wait_for "the track to be loaded" grep -q 'Overall scene complexity' out
	play_through '^SuperTuxKart'
	check_headline
}
