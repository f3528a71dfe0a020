#!/usr/bin/env bash
# `culprit doctor` on working and broken set-ups, on lavapipe and with no display.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

library=$(realpath "$3")
built_share=$(dirname "$culprit")/../share
manifest=vulkan/implicit_layer.d/culprit.$(uname -m).json
drivers=(/usr/share/vulkan/icd.d/lvp_icd*.json)
VK_ICD_FILENAMES=$(IFS=: && echo "${drivers[*]}")
export VK_ICD_FILENAMES
unset DISPLAY WAYLAND_DISPLAY VK_DRIVER_FILES VK_INSTANCE_LAYERS VK_LAYER_PATH VK_LOADER_LAYERS_DISABLE XDG_DATA_HOME

# add_manifests SHARE LIBRARY
add_manifests() {
	local file
	for file in "$manifest" "${manifest/implicit/explicit}"; do
		mkdir -p "$(dirname "$1/$file")"
		jq --arg library "$2" '.layer.library_path = $library' "$built_share/$file" >"$1/$file"
	done
}

# Installs the layer at a path that needs quotes, and makes that the only copy that the loader finds.
install_here() {
	prefix="$PWD/it's here"
	mkdir -p "$prefix/bin"
	cp "$culprit" "$prefix/bin"
	cp "$library" "$prefix"
	add_manifests "$prefix/share" "$prefix/libVkLayer_culprit.so"
	export XDG_DATA_DIRS=$prefix/share XDG_CONFIG_DIRS=$PWD/none
}

# doctor STATUS [GAME]
doctor() {
	exits "$1" "$prefix/bin/culprit" doctor "${@:2}"
	same "$(<stderr)" ""
}

# Runs the commands that the doctor printed under its BROKEN lines.
follow_advice() {
	eval "$(awk '/^[a-zA-Z]/ { broken = /^BROKEN/ } broken && sub(/^ +\$ /, "")' stdout)"
}

test_a_sound_installation_and_where_its_options_come_from() {
	install_here
	mkdir -p .config/culprit
	printf '%s\n' 'mode = full' 'deny = doom' '[game doom]' 'scale = 2' '[game quake]' 'trace' >.config/culprit/culprit.ini
	CULPRIT_CONFIG=record doctor 0 Doom.exe
	has stdout "The layer loads"
	has stdout "$prefix/share/$manifest"
	has stdout "mode = full from line 1 scale = 2 from line 4, in a [game] section record = on from CULPRIT_CONFIG"
	lacks stdout "trace"
	has stdout "Doom is named by the option deny"
	has stdout "Recordings go to $PWD/.local/state/culprit"
	has stdout "sampler"
	has stdout "RAM used"
	[[ ! -e .local ]] || fail "the doctor left a folder behind"
}

test_the_advice_mends_variables_and_a_layer_that_the_loader_misses() {
	install_here
	export XDG_DATA_DIRS=$PWD/none DISABLE_CULPRIT=1 CULPRIT_CONFIG=mode=loud CULPRIT_CONFIG_FILE=$PWD/gone.ini
	doctor 1
	has stdout "4 things are broken"
	follow_advice
	doctor 0
}

test_the_loader_s_filter_and_a_missing_driver() {
	install_here
	VK_LOADER_LAYERS_DISABLE='~implicit~' doctor 1
	has stdout '$ unset VK_LOADER_LAYERS_DISABLE'
	VK_ICD_FILENAMES=$PWD/gone.json doctor 1
	has stdout "Vulkan driver"
}

test_a_missing_library_one_of_the_wrong_size_and_a_torn_manifest() {
	install_here
	jq '.layer.name += "_32" | .layer.library_arch = "32"' "$prefix/share/$manifest" >"$prefix/share/${manifest%/*}/culprit.x86.json"
	add_manifests "$prefix/share" "$PWD/gone.so"
	mkdir -p ".local/share/${manifest%/*}"
	head -c 40 "$built_share/$manifest" >".local/share/$manifest"
	doctor 1
	has stdout "cannot be opened (No such file or directory): $PWD/gone.so"
	has stdout "names a library that is not 32-bit"
	has stdout "\$ rm $PWD/.local/share/$manifest"
}

test_a_library_that_is_not_the_layer_or_that_crashes() {
	install_here
	cc -shared -fPIC -x c - -o "$prefix/libVkLayer_culprit.so" <<<'int other;'
	doctor 1
	has stdout "undefined symbol"
	cc -shared -fPIC -x c - -o "$prefix/libVkLayer_culprit.so" <<<'__attribute__((constructor)) void die(void) { __builtin_trap(); }'
	doctor 1
	has stdout "was ended by a signal"
}

test_missing_sensors_break_nothing() {
	install_here
	CULPRIT_SENSORS_ROOT=$PWD/none doctor 0
	has stdout "there is no battery"
	has stdout '$ sudo modprobe intel_rapl_msr'
	has stdout '$ sudo modprobe k10temp'
}

test_of_two_copies_the_winner_is_named() {
	install_here
	cp "$library" .
	add_manifests .local/share "$PWD/libVkLayer_culprit.so"
	doctor 0
	has stdout "wins over another copy"
	has stdout "\$ rm $PWD/.local/share/$manifest"
}

test_faults_in_the_file_and_an_output_folder_that_cannot_be_made() {
	install_here
	touch file
	printf '%s\n' 'output_dir = ~/file/runs' $'mdoe = \e[2J' >my.ini
	CULPRIT_CONFIG_FILE=my.ini doctor 1
	has stdout "my.ini:2: there is no option"
	has stdout "+2 $PWD/my.ini"
	has stdout "Nothing can be recorded in $PWD/file/runs"
	has stdout "+1 $PWD/my.ini"
}

test_the_advice_for_an_unread_file_and_a_denied_game_loses_no_option() {
	install_here
	XDG_CONFIG_HOME=$PWD/$(printf 'long%.0s' {1..60})/$(printf 'path%.0s' {1..60})
	export XDG_CONFIG_HOME CULPRIT_CONFIG='record,deny=*,allow=quake'
	mkdir -p "$XDG_CONFIG_HOME/culprit"
	iconv -t UTF-16 <<<'mode = full' >"$XDG_CONFIG_HOME/culprit/culprit.ini"
	doctor 1 'Sam, Max+.exe'
	follow_advice
	eval "$(sed -n 's/^ *\$ export/export/p' stdout)"
	echo $'\nmdoe' >"$XDG_CONFIG_HOME/culprit/culprit.ini"
	doctor 1 'Sam, Max+.exe'
	has stdout "1 thing is broken"
	has stdout "+2 $XDG_CONFIG_HOME/culprit/culprit.ini"
	has stdout "record = on"
	has stdout 'allow = "quake+Sam'
	lacks stdout "left alone"
	[[ -s $XDG_CONFIG_HOME/culprit/culprit.ini.unread ]] || fail "the unread file is gone"
}

run_tests
