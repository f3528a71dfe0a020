#!/usr/bin/env bash
# What is made from the tables of commands and options: the docs, the man pages, and the completions in real shells.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

made=$(realpath "$3")/packaging
source_dir=$(realpath "$(dirname "$0")/../..")
docs=$source_dir/docs
mapfile -t commands < <(sed -n 's/^### culprit \([a-z]*\).*/\1/p' "$made/command.md")

# terms_of COMMAND: prints the command's flags and verbs.
terms_of() {
	"$culprit" "$1" --help | sed -nE 's/^  (-., )?([a-z-]+).*/\2/p'
}

test_the_docs_of_the_options_are_current() {
	local file
	for file in docs/options.md config/culprit.ini; do
		diff "$source_dir/$file" "$made/${file#*/}" >stdout || fail "refresh $file with: ninja -C BUILD option-docs"
	done
}

test_the_docs_have_every_command_and_flag_and_no_other() {
	local command term pages
	# shellcheck disable=SC2016 # The backquotes are Markdown's.
	same "$(sed -n 's/^| `\(culprit [^`]*\)` |.*/\1/p' "$docs/command.md")" "$(sed -n 's/^### //p' "$made/command.md")"
	for command in "${commands[@]}"; do
		# A command is described in its row and its section, or on the page that stands in for the section.
		sed -n "/^| \`culprit $command /p; /^## $command\$/,/^## /p" "$docs/command.md" >described
		if ! grep -qx "## $command" described; then
			mapfile -t pages < <(grep -oP '\(\K[a-z]+\.md' described)
			cat "${pages[@]/#/$docs/}" >>described
		fi
		for term in $(terms_of "$command"); do
			[[ $term == --no-redact ]] || grep -qE -- "[\`[]${term}[]\` ]" described || fail "the docs of $command lack $term"
		done
		terms_of "$command" >>known
	done
	while read -r term; do
		grep -qxF -- "$term" known || fail "docs/command.md has $term, which no command takes"
	done < <(grep -oP '[`[ ]\K--(?!help|version)[a-z][a-z-]*' "$docs/command.md")
}

test_the_man_pages_have_every_flag_and_option() {
	local command term key
	exits 0 mandoc -Tlint -Werror "$made/culprit.1" "$made/culprit.ini.5"
	mandoc -Tascii "$made/culprit.1" | sed 's/.\x08//g' >command.txt
	mandoc -Tascii "$made/culprit.ini.5" | sed 's/.\x08//g' >options.txt
	for command in "${commands[@]}"; do
		for term in $(terms_of "$command"); do
			grep -qE -- "^ +(-., )?$term( |$)" command.txt || fail "culprit(1) lacks $term"
		done
	done
	for key in $("$culprit" config | sed -n 's/^\([a-z0-9_]*\) = .*/\1/p'); do
		grep -qE "^ +$key( |$)" options.txt || fail "culprit.ini(5) lacks $key"
	done
}

# complete_in SHELL LINE: leaves in stdout what Tab offers at the end of the line, one word to a line.
complete_in() {
	# shellcheck disable=SC2016 # The inner shells expand them.
	case $1 in
	bash)
		exits 0 bash -c 'source /usr/share/bash-completion/bash_completion; source "$0"; COMP_LINE=$1 COMP_POINT=${#1}
			read -ra COMP_WORDS <<<"$1"; [[ $1 != *" " ]] || COMP_WORDS+=(""); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
			COMP_WORDBREAKS=; _culprit; printf "%s\n" "${COMPREPLY[@]}"' "$made/culprit" "$2"
		;;
	fish) exits 0 fish --no-config -c 'source $argv[1]; complete -C $argv[2]' "$made/culprit.fish" "$2" ;;
	zsh) exits 0 timeout 30 zsh -f "$source_dir/tests/cli/complete.zsh" "$made" "$2" ;;
	esac
	sed -i 's|\t.*||; s|/$||; /^$/d' stdout
}

# offers SHELL LINE WORD...: Tab offers exactly these words.
offers() {
	complete_in "$1" "$2"
	same "$1: $2: $(sort -u stdout | xargs)" "$1: $2: $(printf '%s\n' "${@:3}" | sort | xargs)"
}

test_each_shell_completes_commands_flags_and_values() {
	local shell flags keys
	mapfile -t flags < <(terms_of report)
	mapfile -t keys < <("$culprit" config | sed -n 's/^\([a-z0-9_]*\) = .*/\1=/p')
	mkdir my_folder
	touch my_file
	for shell in bash fish zsh; do
		offers $shell "culprit " "${commands[@]}" --help --version
		offers $shell "culprit report --" "${flags[@]}" --help
		offers $shell "culprit report --html my_" my_file my_folder
		offers $shell "culprit report --thread "
		offers $shell "culprit list my_" my_folder
		offers $shell "culprit ctl --pid 7 s" status segment set
		offers $shell "culprit ctl mode " off fps full
		offers $shell "culprit run -o " "${keys[@]}"
		offers $shell "culprit ctl set cache_die=" cache_die={on,off,ab}
		offers $shell "culprit run --option rows=ba" rows=bar rows=battery
		offers $shell "culprit run --gl -- sha224su" sha224sum
	done
	offers fish "culprit report --html=my_fi" --html=my_file
}

run_tests
