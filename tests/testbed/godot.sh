# shellcheck shell=bash
# A Godot project of ours under a window manager, through Zink. Its own log tells which frames were play.
# shellcheck disable=SC2016 # jq expands the filters.
# shellcheck source=tests/testbed/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

test_the_headline_is_about_play() {
	local minimised_s frames_before hitch

	minimised_s=$(sized 4 10)
	head -c 1M /dev/urandom >level.pak
	open_desktop
	launch_real_game --gl -- env "GAME_FOLDER=$scratch" godot3-runner --audio-driver Dummy --path "$testbed_dir/godot"
	window=$(window_named '^Hitches')
	activate "$window"
	poll "the last hitch" has_presented 420
	frames_before=$(($(presents) - 2))
	minimise_for "$minimised_s"
	wait_presents 120
	unfocus_for 2
	wait_presents 60
	close_game

	make_report
	definitions="(own_frames[$frames_before:] | max_by(.ms)) as \$gap |"'
		(own_frames | map(select(.loading))) as $loads |
		(own_frames | map(select((.loading or . == $gap) | not))) as $play |'
	check "the game to draw nothing while minimised" "\$gap.ms / 1000 | near($minimised_s; 1.5)"
	check "that time, and no more, to be away" 'outside("away_s") | near($gap.ms / 1000; 1)'
	check "both loading screens, and at most the start besides" \
		'outside("loading_s") | between(0.8 * ($loads | seconds); 3 + ($loads | seconds))'
	check "no freeze" 'outside("frozen_s") | equals(0)'
	check "the frames of play" 'summary.frames | within_tenth_of($play | length)'
	check "the rate of play" 'summary.fps | within_tenth_of($play | fps)'
	for hitch in $(jq 'select(.hitch).frame' presents.jsonl); do
		check "the hitch in frame $hitch to be a stutter" "slow_near($hitch) | is_stutter_of(200)"
	done
	check "no more time lost than play lost by the game's own clock" \
		'lost_ms | between(480; 300 + ($play | map([.ms - 1000 / 60, 0] | max) | add))'
	check "the bound to be its pace" 'summary.bound | equals("pace")'
	conclude
}
