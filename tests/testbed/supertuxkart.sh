# shellcheck shell=bash
# SuperTuxKart under a window manager, with its Vulkan renderer.
# shellcheck source=tests/testbed/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

test_the_headline_is_about_play() {
	open_desktop
	launch_real_game -o record -- stdbuf --output=L supertuxkart --render-driver=vulkan --no-sound --windowed --screensize=480x360 \
		--track=sandtrack --numkarts=2 --seed=1 --profile-time=300 --log=0
	sleep 40
	window=$(window_named '^SuperTuxKart')
	play_large_game
}
