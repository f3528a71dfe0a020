# Prints the completion for bash. Goes after help.awk and values.awk.

function offer(kind, words) {
	if (kind == "setting")
		return "_culprit_setting"
	if (kind == "words")
		return "_culprit_offer -W '" words "'"
	return kind == "file" ? "_culprit_paths -f" : kind == "folder" ? "_culprit_paths -d" : ":"
}

END {
	print "# Completion of culprit " version " for bash.\n"
	print "_culprit_offer() {\n\tmapfile -t COMPREPLY < <(compgen \"$@\" -- \"$cur\")\n}\n"
	print "_culprit_paths() {\n\tcompopt -o filenames 2>/dev/null\n\t_culprit_offer \"$1\"\n}\n"
	print "_culprit_setting() {\n\tif [[ $cur == *=* ]]; then\n\t\t_culprit_offer -W '" settings "'"
	print "\t\t[[ $COMP_WORDBREAKS != *=* ]] || COMPREPLY=(\"${COMPREPLY[@]#*=}\")"
	print "\telse\n\t\tcompopt -o nospace 2>/dev/null\n\t\t_culprit_offer -W '" keys "'\n\tfi\n}\n"
	print "_culprit() {\n\tlocal cur prev words cword i\n\n\t_init_completion -n = || return"
	print "\tif ((cword == 1)); then\n\t\t_culprit_offer -W '" actions_of(0) " --help --version'\n\t\treturn\n\tfi"
	print "\tcase ${words[1]} in"
	for (c = 1; c <= commands; c++) {
		print "\t" name[c] ")"
		if (operand_of(c) == "program") {
			print "\t\tfor ((i = 1; i < COMP_CWORD; i++)); do"
			print "\t\t\t[[ ${COMP_WORDS[i]} != -- ]] || { _command_offset $((i + 1)); return; }\n\t\tdone"
		}
		flags = "--help"
		print "\t\tcase $prev in"
		for (e = 1; e <= entries[c]; e++) {
			if (long[c, e] != "")
				flags = flags " " long[c, e]
			if (argument[c, e] != "" || action[c, e] != "")
				print "\t\t" (short[c, e] == "" ? "" : short[c, e] " | ") long[c, e] action[c, e] ") " \
					offer(kind_of(argument[c, e]), words_of(argument[c, e])) "; return ;;"
		}
		print "\t\tesac\n\t\tif [[ $cur == -* ]]; then\n\t\t\t_culprit_offer -W '" flags "'\n\t\telse"
		if (operand_of(c) == "program")
			print "\t\t\t_culprit_paths -c"
		else
			print "\t\t\t" offer(actions_of(c) == "" ? operand_of(c) : "words", actions_of(c))
		print "\t\tfi\n\t\t;;"
	}
	print "\tesac\n}\n\ncomplete -F _culprit culprit"
}
