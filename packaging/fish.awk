# Prints the completion for fish. Goes after help.awk and values.awk.

function offer(kind, words) {
	if (kind == "setting")
		return " -a '" keys settings "'"
	if (kind == "words")
		return " -a '" words "'"
	return kind == "file" ? " -F" : kind == "folder" ? " -a '(__fish_complete_directories)'" : ""
}

function when(condition) {
	return "complete -c culprit -n '" condition "'"
}

END {
	print "# Completion of culprit " version " for fish.\n"
	print "function __culprit_in\n\tset -l words (commandline -opc)"
	print "\ttest \"$words[2]\" = \"$argv[1]\"; and not contains -- -- $words\nend\n"
	print "function __culprit_program\n\tset -l dashes (contains -i -- -- (commandline -opc)); or return"
	print "\tset -l words (commandline -opc | string escape) (commandline -ct)"
	print "\tset -e words[1..$dashes]\n\tcomplete -C \"$words\"\nend\n"
	print "complete -c culprit -f"
	for (c = 0; c <= commands; c++) {
		inside = "__culprit_in " name[c]
		if (c > 0)
			print when(inside) " -l help -d 'Print how to call it'"
		for (e = 1; e <= entries[c]; e++) {
			how = offer(kind_of(argument[c, e]), words_of(argument[c, e]))
			about = " -d '" plain(text[c, e]) "'"
			if (long[c, e] != "") {
				print when(inside) " -l " substr(long[c, e], 3) (short[c, e] == "" ? "" : " -s " substr(short[c, e], 2)) \
					(argument[c, e] == "" ? "" : how == " -F" ? " -r" : " -x") how about
			} else if (action[c, e] != "") {
				print when(inside "; and not __fish_seen_subcommand_from " actions_of(c)) " -a " action[c, e] about
				if (how != "")
					print when(inside "; and __fish_prev_arg_in " action[c, e]) how
			}
		}
		if (c > 0 && operand_of(c) == "program")
			print when("__fish_seen_subcommand_from " name[c]) " -a '(__culprit_program)'"
		else if (c > 0 && operand_of(c) != "text")
			print when(inside) offer(operand_of(c))
	}
}
