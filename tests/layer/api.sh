# shellcheck shell=bash
# include/culprit.h, and the picture in a capture.
# shellcheck source=tests/layer/harness.sh
source "$(dirname "$0")/harness.sh"

# expect_header_works_alone COMPILER OPTION...: builds the header into a program of two files, which must work with no
# layer, whether or not the layer is asked for.
expect_header_works_alone() {
	local asked

	cat >first.c <<-'EOF'
		#include <culprit.h>
		int second(void);
		int main(void)
		{
			errno = EDOM;
			culprit_segment("a");
			culprit_scene(NULL);
			culprit_message("b");
			culprit_zone_begin("c");
			culprit_mark("d", 1, 2, 3);
			culprit_size("e", 4);
			culprit_alloc("f", 5);
			culprit_free("f", 5);
			return second() || errno != EDOM || dlerror();
		}
	EOF
	cat >second.c <<-'EOF'
		#include <culprit.h>
		int second(void)
		{
			culprit_zone_end();
			return culprit_gpu_busy_ns() >= 0 || culprit_switch("g") || culprit_connect();
		}
	EOF
	"$@" -O2 -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -I "$tests_dir/../../include" first.c second.c \
		-ldl -o alone || fail "the header does not compile with $*"
	for asked in '' 1; do
		CULPRIT=$asked ./alone || fail "the header did something with CULPRIT=$asked and no layer"
	done
}

test_the_header_is_c99_and_does_nothing_alone() {
	expect_header_works_alone cc -std=c99
}

test_the_header_is_cxx_too() {
	command -v c++ >/dev/null || skip "there is no C++ compiler"
	expect_header_works_alone c++ -std=c++11 -x c++
}

test_the_header_does_nothing_when_the_layer_is_disabled() {
	environment=(DISABLE_CULPRIT=1 "VK_INSTANCE_LAYERS=$CULPRIT_LAYER:$VALIDATION_LAYER")
	play --presents 25 --tell --hostile
	[[ ! -e state ]] || fail "something was recorded"
	expect_of "$(jq -s . presents.jsonl)" "no GPU time" 'all(.told_gpu_ns < 0)'
}

test_what_the_game_tells_is_recorded() {
	options mode=off
	play --presents 130 --pace 10 --gpu 2 --tell --stall cpu:100:120
	expect "its messages, the first from before any present" \
		'events("message") | map(select(.from == "game").text)[:2] | equals(["hello from the game", "the gates are open"])'
	expect "a summary of each segment" \
		'events("summary") | map(select(.scope == "segment").name) | contains(["warm-up", "battle"])'
	expect "its scenes" 'events("scene") | map(select(.inferred | not).name) | equals(["harbour", "castle"])'
	expect "its marks" \
		'[.. | objects | .marks // empty | .[] | select(.name == "chunks")] | length > 0 and all(.bytes == .count * 500)'
	expect "the zone around the stall" \
		'slow_frame(100).spans[] | select(.kind == "zone" and .name == "planted stall") | .ms | between(119; 1000)'
	expect_of "$(jq -s . presents.jsonl)" "a GPU time, once asked for" \
		'.[0].told_gpu_ns < 0 and (.[-1].told_gpu_ns | between(1e5; 1e9))'
}

test_named_sizes_reach_the_leak_check() {
	options census_s=1
	start --tell --leak
	wait_for "the named size to be seen growing" holds \
		"any(events(\"census\")[].grown[]?; .name == \"game's leaky cache\" and .to > .from)"
	finish
}

test_awkward_names_and_a_flood_are_harmless() {
	launch_game --presents 45 --pace 10 --tell --hostile --flood
	reap
	expect_clean_end 'calls to culprit.h were left out'
	expect_all_frames_counted
	expect "the scenes in spite of the flood" \
		'events("scene") | map(.name) | contains(["harbour", "</script><b>bold</b>", "../../escape", "castle"])'
	expect "plain text only" '[.. | strings | explode[]] | min >= 32'
	iconv -f UTF-8 -t UTF-8 "$(recording)/events.jsonl" >/dev/null || fail "the events are not UTF-8"
}

ask_for_capture() {
	"$build_dir/cli/culprit" ctl capture >ctl.log 2>&1
}

# picture_of NUMBER: describes that capture's PNG in JSON; see picture.c.
picture_of() {
	"$build_dir/tests/layer/picture" "$(recording)/captures/$1/image.png"
}

# expect_picture NUMBER SIZES: takes a capture, and checks that every pixel is the game's background.
expect_picture() {
	wait_for "a capture to be taken" ask_for_capture
	wait_for "its picture" picture_of "$1"
	expect_of "$(picture_of "$1")" "the game's image alone" \
		"(.size | test(\"^($2)\$\")) and .colour == \"$background\" and .differing == 0"
}

test_a_capture_shows_the_game_without_the_hud() {
	options mode=full
	start --read-only
	wait_for_hud full
	expect_picture 1 "$view"
	expect_picture 2 "$view"
	wait_for_hud full
	finish
}

test_a_capture_follows_rebuilds_with_the_hud_off() {
	options mode=off
	start --srgb --rebuild-every 6 --windows 2 --joint-present
	wait_presents 20
	expect_picture 1 "$view|624x464"
	expect_picture 2 "$view|624x464"
	finish
}
