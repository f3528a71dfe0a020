# Turns docs/options.md into culprit.ini(5). Goes after roff.awk.

function unlinked(line,    label) {
	while (match(line, /\[[^][]*\]\([^)]*\)/)) {
		label = substr(line, RSTART + 1, index(substr(line, RSTART), "]") - 2)
		line = substr(line, 1, RSTART - 1) label substr(line, RSTART + RLENGTH)
	}
	return line
}

# A row becomes an item: its first cell is the tag, its last the text, and those between go under their headings.
function print_row(line,    cells, count, i) {
	count = split(substr(line, 3, length(line) - 4), cells, / \| /)
	if (!rows++) {
		for (i = 1; i <= count; i++)
			heading[i] = toupper(substr(cells[i], 1, 1)) substr(cells[i], 2)
		return
	}
	item(cells[1], cells[count])
	for (i = 2; i < count; i++)
		print ".br\n" prose(heading[i] ": " cells[i])
}

/^```/ { print (in_example = !in_example) ? ".PP\n.RS 4\n.nf" : ".fi\n.RE"; next }
in_example { print literal($0); next }
/^<!--/ || /^\|-/ { next }
/^# / { title("culprit.ini", 5, "the options of the Culprit overlay"); $0 = "## Description" }
/^## / { print ".SH " toupper(substr($0, 4)); after_heading = 1; next }
$0 == "" { after_gap = !after_heading; rows = 0; next }
/^\| / { print_row(unlinked($0)); after_heading = 0; next }
/^[0-9]+\. / { print ".IP " $1 " 4"; sub(/^[^ ]+ /, ""); after_gap = 0 }
{ print (after_gap ? ".PP\n" : "") prose(unlinked($0)); after_gap = after_heading = 0 }
END { print ".SH SEE ALSO\n.BR culprit (1)" }
