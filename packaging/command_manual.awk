# Prints culprit(1). Goes after help.awk and roff.awk.

function print_entries(c,    e) {
	for (e = 1; e <= entries[c]; e++) {
		if (term[c, e] != "")
			item("`" term[c, e] "`", text[c, e])
		else
			print (e > 1 ? ".PP\n" : "") prose(text[c, e])
	}
}

END {
	title("culprit", 1, "find out why a game stutters")
	print ".SH SYNOPSIS"
	for (c = 1; c <= commands; c++)
		print (c > 1 ? ".br\n" : "") prose("`culprit " name[c] "`" substr(usage[c], length(name[c]) + 1))
	print ".SH DESCRIPTION"
	print_entries(0)
	print ".SH COMMANDS"
	for (c = 1; c <= commands; c++) {
		print ".SS " literal("culprit " usage[c])
		print_entries(c)
	}
	print ".SH ENVIRONMENT"
	item("`CULPRIT=1`", "Turns the overlay on for a game. In Steam, the launch option is `CULPRIT=1 %command%`.")
	item("`DISABLE_CULPRIT=1`", "Turns it off, whatever else is set.")
	item("`CULPRIT_CONFIG`", "Options for one run, as key=value,key=value.")
	item("`CULPRIT_CONFIG_FILE`", "The ini file to read in place of the usual one.")
	item("`NO_COLOR`", "Keeps the output plain on a terminal.")
	print ".SH FILES"
	item("`~/.config/culprit/culprit.ini`", "The options. XDG_CONFIG_HOME moves it.")
	item("`~/.local/state/culprit/`", "The recordings. XDG_STATE_HOME and the option `output_dir` move them.")
	print ".SH EXIT STATUS"
	print prose("0 when done, 1 for a failure or a missed limit, and 2 for a wrong call. `run` exits as its command did.")
	print ".SH SEE ALSO\n.BR culprit.ini (5)"
}
