#!/usr/bin/env bash
# The tarball with its installer, the Debian package, the manual and the completions, all from the finished build.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

build_dir=$(realpath "$3")
source_dir=$(realpath "$(dirname "$0")/../..")
made=$build_dir/packaging
unset XDG_DATA_HOME

tar -C "$scratch" -xf "$("$source_dir/packaging/tarball" "$build_dir" "$scratch")"
mv "$scratch"/culprit-*/ "$scratch/un packed"
installer="$scratch/un packed/install"

contents() {
	find . -mindepth 1 ! -name 'std???' | sort
}

test_uninstalling_leaves_what_was_there_and_what_came_since() {
	local before
	mkdir -p .config/culprit .local/{bin,state/culprit/game,share/vulkan/implicit_layer.d}
	touch .config/culprit/culprit.ini .local/state/culprit/game/log.txt .local/share/vulkan/implicit_layer.d/other.json
	before=$(contents)
	exits 0 "$installer"
	exits 0 "$installer"
	exits 0 ldd .local/bin/culprit
	grep -q "libcsv.* => $PWD/.local/" stdout || fail "the command does not use the libraries that came with it"
	lacks stdout "libelf.so.1 => $PWD"
	has .local/share/doc/culprit/NOTICES "Ben Hoyt"
	has .local/share/doc/culprit/NOTICES "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION"
	has .local/share/doc/culprit/NOTICES "libcsv"
	has .local/share/doc/culprit/NOTICES "GNU LESSER GENERAL PUBLIC LICENSE"

	touch .local/lib/culprit/mine
	echo "mode = full" >>.local/share/doc/culprit/culprit.ini
	exits 0 .local/bin/culprit-uninstall
	has stderr "kept $PWD/.local/share/doc/culprit/culprit.ini"
	rm .local/lib/culprit/mine .local/share/doc/culprit/culprit.ini
	rmdir .local/{lib,share/doc}{/culprit,}
	same "$(contents)" "$before"
}

test_the_manuals_launch_option_needs_no_path() {
	local option
	exits 0 "$installer"
	option=$(grep -o '[^ `]*culprit run .*%command%' "$source_dir/docs/steam.md")
	exits 0 env PATH=/usr/bin:/bin sh -c "${option/\%command\%/printenv GALLIUM_DRIVER}"
	same "$(<stdout)" zink
}

test_any_prefix_works_or_is_refused() {
	local prefix="$PWD/my \"odd\" \\ & é folder's" manifest option
	exits 1 "$installer" --prefix a:b
	has stderr colon
	exits 2 "$installer" --prefix
	exits 1 "$scratch/un packed/files/bin/culprit-uninstall"
	same "$(contents)" ./tmp

	exits 0 "$installer" --prefix "$prefix"
	option=$(sed -n 's/^For an OpenGL game, give it: //p' stdout)
	exits 0 env PATH=/usr/bin:/bin sh -c "${option/\%command\%/printenv GALLIUM_DRIVER}"
	same "$(<stdout)" zink
	for manifest in {"$prefix",.local}/share/vulkan/{im,ex}plicit_layer.d/culprit."$(uname -m)".json; do
		same "$(jq -r .layer.library_path "$manifest")" "$prefix/lib/culprit/libVkLayer_culprit.so"
	done
	exits 0 "$prefix/bin/culprit-uninstall"
	same "$(contents)" ./tmp
}

test_the_debian_package_holds_the_layer_and_names_its_needs() {
	local package manifest
	command -v dpkg-shlibdeps >/dev/null || return 0
	package=$(DPKG_DEB_COMPRESSOR_TYPE=none DEBFULLNAME=Builder DEBEMAIL=builder@example.org \
		"$source_dir/packaging/deb" "$build_dir" "out put")
	exits 0 dpkg-deb --field "$package"
	has stdout "Maintainer: Builder <builder@example.org>"
	grep -q '^Depends: .*libc6 (>= .*libvulkan1' stdout || fail "the dependencies are wrong"
	dpkg-deb --extract "$package" root
	for manifest in root/usr/share/vulkan/{im,ex}plicit_layer.d/*; do
		exits 0 test -f "root$(jq -r .layer.library_path "$manifest")"
	done
	has root/usr/share/doc/culprit/copyright Roboto
	exits 0 root/usr/bin/culprit --version
}

# completions SHELL LINE: what Tab offers at the end of the line, in stdout.
completions() {
	# shellcheck disable=SC2016 # The inner shells expand them.
	case $1 in
	bash)
		exits 0 bash -c 'source /usr/share/bash-completion/bash_completion; source "$0"; COMP_LINE=$1 COMP_POINT=${#1}
			read -ra COMP_WORDS <<<"$1"; [[ $1 != *" " ]] || COMP_WORDS+=(""); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
			_culprit; printf "%s\n" "${COMPREPLY[@]}"' "$made/culprit" "$2"
		;;
	fish) exits 0 fish --no-config -c 'source $argv[1]; complete -C $argv[2]' "$made/culprit.fish" "$2" ;;
	esac
}

# offers WORD...
offers() {
	local word
	for word; do
		grep -q -- "^$word\(\s\|$\)" stdout || fail "$word is not offered"
	done
}

test_the_manual_and_the_completions_have_every_flag_and_option() {
	local flag flags key shell
	exits 0 mandoc -Tlint -Werror "$made/culprit.1" "$made/culprit.ini.5"
	exits 0 zsh -n "$made/_culprit"
	mandoc -Tascii "$made/culprit.1" | sed 's/.\x08//g' >command.txt
	mandoc -Tascii "$made/culprit.ini.5" | sed 's/.\x08//g' >options.txt

	# From the tables that getopt reads, so that a flag which the help forgets is caught too.
	flags=$(grep -rhoP '\{ "\K[a-z-]+(?=", (no|required|optional)_argument)' "$source_dir/cli")
	[[ $flags == *fail-over* ]] || fail "cannot read the flags"
	for flag in $flags; do
		grep -qE -- "^ +(-., )?--$flag( |$)" command.txt || fail "culprit(1) lacks --$flag"
		grep -q -- "--${flag}[ ']" "$made/culprit" || fail "bash lacks --$flag"
		grep -qF -- "--${flag}[" "$made/_culprit" || fail "zsh lacks --$flag"
		grep -q -- "-l $flag " "$made/culprit.fish" || fail "fish lacks --$flag"
	done
	completions bash "culprit run -o "
	for key in $("$culprit" config | sed -n 's/^\([a-z0-9_]*\) = .*/\1/p'); do
		grep -qE "^ +$key( |$)" options.txt || fail "culprit.ini(5) lacks $key"
		offers "$key="
	done
	for shell in bash fish; do
		completions $shell "culprit "
		offers run report doctor
		completions $shell "culprit compare --f"
		offers --fail-over
		completions $shell "culprit ctl mode "
		offers off fps full
		completions $shell "culprit run -- unam"
		offers uname
	done
}

run_tests
