# Turns a page of Markdown into a man page. The variables are `title`, `summary`, `see_also` and `version`.

function replace_all(string, old, new,    at, result) {
	while ((at = index(string, old)) > 0) {
		result = result substr(string, 1, at - 1) new
		string = substr(string, at + length(old))
	}
	return result string
}

function literal(string) {
	string = replace_all(replace_all(string, "\\", "\\e"), "-", "\\-")
	return "\\&" replace_all(string, "~", "\\(ti")
}

# What stands between backquotes becomes bold.
function prose(string,    parts, count, i, result) {
	count = split(literal(string), parts, "`")
	for (i = 1; i <= count; i++)
		result = result (i % 2 ? parts[i] : "\\fB" parts[i] "\\fR")
	return result
}

function unlinked(line,    label) {
	while (match(line, /\[[^][]*\]\([^)]*\)/)) {
		label = substr(line, RSTART + 1, index(substr(line, RSTART), "]") - 2)
		line = substr(line, 1, RSTART - 1) label substr(line, RSTART + RLENGTH)
	}
	return line
}

# A table row becomes an item. The first cell is its tag, and the last its text. Other cells get their column's title.
function print_row(line,    cells, count, i) {
	count = split(substr(line, 3, length(line) - 4), cells, / \| /)
	if (!rows++) {
		for (i = 1; i <= count; i++)
			heading[i] = toupper(substr(cells[i], 1, 1)) substr(cells[i], 2)
		return
	}
	print ".TP\n" prose(cells[1]) "\n" prose(cells[count])
	for (i = 2; i < count; i++)
		print ".br\n" prose(heading[i] ": " cells[i])
}

BEGIN {
	split(title, page, " ")
	print ".TH " toupper(title) " \"\" \"Culprit " version "\"\n.nh\n.ad l\n.SH NAME\n" page[1] " \\- " summary
}
/^```/ { print (in_example = !in_example) ? ".PP\n.RS 4\n.nf" : ".fi\n.RE"; next }
in_example { print literal($0); next }
/^<!--/ || /^\|-/ { next }
/^# / { $0 = "## Description" }
/^## / { print ".SH " toupper(substr($0, 4)); after_heading = 1; next }
/^### / { print ".SS " literal(substr($0, 5)); after_heading = 1; next }
/\\$/ { print prose(substr($0, 1, length($0) - 1)) "\n.br"; next }
$0 == "" { after_gap = !after_heading; rows = 0; next }
/^\| / { print_row(unlinked($0)); after_heading = 0; next }
/^[0-9]+\. / { print ".IP " $1 " 4"; sub(/^[^ ]+ /, ""); after_gap = 0 }
{ print (after_gap ? ".PP\n" : "") prose(unlinked($0)); after_gap = after_heading = 0 }
END { print ".SH SEE ALSO\n.BR " see_also }
