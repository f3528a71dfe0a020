# shellcheck shell=bash
# Luanti under a window manager, through Zink.
# shellcheck source=tests/testbed/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

test_the_headline_is_about_play() {
	printf '%s\n' 'screen_w = 480' 'screen_h = 360' 'viewing_range = 40' 'fixed_map_seed = 1' 'enable_sound = false' \
		'enable_damage = false' 'continuous_forward = true' 'autojump = true' 'update_information_url =' \
		'debug_log_level = info' >luanti.conf
	open_desktop
	launch_real_game --gl -o record -- luanti --config luanti.conf --logfile luanti.log --gameid minetest \
		--world "$scratch/world" --go
	wait_for "the world to be loaded" grep -q 'afterContentReceived() done' luanti.log
	window=$(window_named '^(Luanti|Minetest)')
	play_large_game
}
