# Prints the completion for zsh. Goes after help.awk and values.awk.

function offer(kind, words) {
	if (kind == "setting")
		return "_culprit_setting"
	if (kind == "words")
		return "compadd " words
	return kind == "file" ? "_files" : kind == "folder" ? "_files -/" : ""
}

function print_flag(flag, help, placeholder,    how) {
	how = offer(kind_of(placeholder), words_of(placeholder))
	if (placeholder != "")
		how = ":" placeholder ":" (how == "" ? " " : "{" how "}")
	print "\t\t'*" flag "[" plain(help) "]" how "' \\"
}

END {
	print "#compdef culprit\n"
	print "_culprit_setting() {\n\tif [[ $PREFIX == *=* ]]; then\n\t\tcompadd --" settings
	print "\telse\n\t\tcompadd -S '' --" keys "\n\tfi\n}\n"
	print "if ((CURRENT == 2)); then\n\tlocal -a choices=("
	for (e = 1; e <= entries[0]; e++)
		if (term[0, e] != "")
			print "\t\t'" long[0, e] action[0, e] ":" plain(text[0, e]) "'"
	print "\t)\n\t_describe command choices\n\treturn\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
	for (c = 1; c <= commands; c++) {
		print name[c] ")"
		for (e = 1; e <= entries[c]; e++)
			if (action[c, e] != "")
				print "\t[[ $words[CURRENT-1] != " action[c, e] " ]] || { " \
					offer(kind_of(argument[c, e]), words_of(argument[c, e])) "\n\t\treturn }"
		if (operand_of(c) == "program") {
			print "\tlocal dashes=$words[(i)--]\n\tif ((dashes < CURRENT)); then"
			print "\t\tshift dashes words\n\t\t((CURRENT -= dashes))\n\t\t_normal\n\t\treturn\n\tfi"
		}
		print "\t_arguments \\"
		print_flag("--help", "Print how to call it", "")
		for (e = 1; e <= entries[c]; e++) {
			if (long[c, e] != "")
				print_flag(long[c, e], text[c, e], argument[c, e])
			if (short[c, e] != "")
				print_flag(short[c, e], text[c, e], argument[c, e])
		}
		if (operand_of(c) == "program")
			how = "_command_names -e"
		else
			how = offer(actions_of(c) == "" ? operand_of(c) : "words", actions_of(c))
		print "\t\t'*:argument:" (how == "" ? " " : "{" how "}") "'\n\t;;"
	}
	print "esac"
}
