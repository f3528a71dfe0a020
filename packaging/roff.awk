# Text as roff.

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

function item(tag, body) {
	print ".TP\n" prose(tag) "\n" prose(body)
}

function title(page, section, summary) {
	print ".TH " toupper(page) " " section " \"\" \"Culprit " version "\"\n.nh\n.ad l\n.SH NAME\n" page " \\- " summary
}
