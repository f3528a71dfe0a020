# shellcheck shell=bash
# Every kind of swapchain, by its pixels. tests/game/surfaces.c explains the scenes.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

view=320x200
background=000000

# open_scenes OPTIONS SCENE...: starts the game while recording, since the red dot gives the HUD a strong colour in a
# fixed place.
open_scenes() {
	use_mock screen queues
	options "record=on,slow_ms=10000,$1"
	launch "$build_dir/tests/game/surfaces" "${@:2}"
	scene=0
}

next_scene() {
	((scene++ == 0)) || kill -USR1 "$pid"
	wait_for "scene $scene" grep -qx "$scene" scene
}

# Saves the HUD of the first scene as the model that later scenes are compared with.
take_model() {
	next_scene
	wait_for "the HUD, with its dot" screen_is '.share < 0.5 and .vividest.chroma > 120 and .brightest > 220'
	model=$(screen)
}

# like_model MARGIN: prints a jq filter. Figures and widths change, so the filter compares only the dot, the panel, and
# the text's white.
like_model() {
	echo "$model as \$model | ([.y, .height] | equals(\$model | [.y, .height]))
		and (.vividest.x | near(\$model.vividest.x; 3)) and (.vividest.y | near(\$model.vividest.y; 3))
		and (.vividest.colour | colour_near(\$model.vividest.colour; $1))
		and (.commonest | colour_near(\$model.commonest; $1)) and (.brightest | near(\$model.brightest; $1 + 6))"
}

# expect_all_alike MARGIN OPTIONS SCENE...
expect_all_alike() {
	local name

	open_scenes "${@:2}"
	take_model
	for name in "${@:4}"; do
		next_scene
		wait_for "the same HUD on $name" screen_is "$(like_model "$1")"
	done
	finish
}

ask_for_capture() {
	"$build_dir/cli/culprit" ctl capture >ctl.log 2>&1
}

# expect_capture COLOUR: checks that a capture of the next scene has that colour, is upright and has no HUD.
expect_capture() {
	local picture

	next_scene
	wait_for "a capture to be taken" ask_for_capture
	picture=$(recording)/captures/$scene/image.png
	wait_for "its picture" test -s "$picture"
	expect_of "$("$build_dir/tests/layer/picture" "$picture")" "the game's image" \
		"equals({size: \"$view\", colour: \"$1\", differing: 0})"
}

# Where a space has headroom the scene is far brighter than white, which the mock's display clips.
test_every_colour_space_looks_like_srgb_over_bright_light() {
	background=ffffff expect_all_alike 3 opacity=0.7 1:1:1 10-bit,1:1:1 p3,1:1:1 pq,1:1:1 hlg,1:1:1 scrgb,125:125:125 \
		extended,3:3:3 linear-2020,1:1:1
}

test_a_compute_queue_draws_the_same_hud() {
	background=ff00ff expect_all_alike 5 opacity=0.9 1:0:1 srgb,compute,1:0:1 565,compute,1:0:1 \
		rgba,storage,compute,1:0:1 linear-709,storage,compute,1:0:1
}

test_the_hud_follows_the_game_from_queue_to_queue() {
	# The older validation layer's checks between submits object to the game alone; see docs/mock.md.
	stack=("${stack[@]%:VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT}")
	expect_all_alike 3 mode=fps bgra switch switch
}

test_the_hud_is_upright_and_as_bright_as_asked() {
	use_mock white_nits=500
	expect_all_alike 3 position=bottom-left,hdr_white_nits=500 upright srgb,90 pq,storage,mirror-270 scrgb,mirror-180
}

# The mock's white is 1,000 nits here, so text of 203 nits has a value near 124, and text that glares 255.
expect_no_glare() {
	local name

	use_mock hidden_hdr white_nits=1000
	open_scenes mode=fps "$@"
	for name; do
		next_scene
		wait_for "the HUD on $name" screen_is '.share > 0 and .share < 0.5'
		expect_of "$(screen)" "text of about 203 nits on $name" '.brightest | between(105; 135)'
	done
	finish
}

test_the_hud_does_not_glare_below_gamescopes_layer() {
	environment+=(GAMESCOPE_WAYLAND_DISPLAY=gamescope-0)
	expect_no_glare 10-bit half
}

test_the_hud_does_not_glare_on_pq_that_is_passed_through() {
	expect_no_glare 10-bit-pass-through
}

test_one_present_of_several_swapchains_marks_only_the_followed() {
	local index

	# A larger window is followed at once.
	open_scenes mode=fps bgra+100x100 100x100,565+pq,330x200+100x100,scrgb
	take_model
	next_scene
	wait_for "the HUD on the second" second_is_like_model
	for index in '' .2; do
		expect_of "$("$build_dir/tests/layer/pixels" 100x100 000000 "screen.ppm$index")" "no mark" '.share | equals(0)'
	done
	finish
}

second_is_like_model() {
	"$build_dir/tests/layer/pixels" "$view" "$background" screen.ppm.1 |
		jq -en -L "$tests_dir" "include \"checks\"; input | $(like_model 3)"
}

test_captures_are_upright_and_tone_mapped() {
	open_scenes hdr_white_nits=160 scrgb,90,compute,1:0:0 10-bit,0.2:0.4:0.6
	expect_capture bc0000
	expect_capture 336699
	finish
}

test_a_surface_that_allows_no_copies_is_left_alone() {
	use_mock attachment_only
	open_scenes mode=fps pq
	next_scene
	wait_for "a line" grep -q '^culprit: ' err
	screen_is '.share == 0' >/dev/null || fail "something was drawn"
	finish 'the HUD is off: .*cannot be blended into .*HDR10'
}

test_a_swapchain_that_fails_with_our_usages_is_made_without() {
	use_mock refuse_copies
	options mode=fps
	start
	wait_for "a line" grep -q '^culprit: ' err
	finish 'the HUD is off: .*without Culprit'
	expect_all_frames_counted
}
