# Reads the output of all-help, which is the first file, for the scripts that make the manual and the completions.
#
# Command 0 is culprit itself, and the others run to `commands`. Each has name[c], purpose[c], usage[c] and entries[c]
# entries. An entry e has a text[c, e], and a term[c, e] if it is a line of a list. A term is either a flag, with
# long[c, e] and maybe short[c, e], or an action[c, e]; both may have an argument[c, e].

function add_term(line,    e, words, count, i) {
	e = ++entries[c]
	if (match(line, /  +/)) {
		text[c, e] = substr(line, RSTART + RLENGTH)
		line = substr(line, 1, RSTART - 1)
	}
	term[c, e] = line
	count = split(line, words, /,? /)
	for (i = 1; i <= count; i++) {
		if (words[i] ~ /^--/)
			long[c, e] = words[i]
		else if (words[i] ~ /^-/)
			short[c, e] = words[i]
		else if (i == 1)
			action[c, e] = words[i]
		else if (argument[c, e] == "")
			argument[c, e] = words[i]
	}
	if (c == 0 && action[c, e] != "") {
		name[++commands] = action[c, e]
		purpose[commands] = text[c, e]
	}
}

function add_text(line) {
	sub(/^ +/, "", line)
	text[c, entries[c]] = text[c, entries[c]] (text[c, entries[c]] == "" ? "" : " ") line
}

FNR == NR {
	if (/^Usage: culprit /) {
		c = usages++
		usage[c] = substr($0, 16)
		open = ""
	} else if ($0 == "") {
		open = ""
	} else if (/^  [^ ]/ || /^      --/) {
		sub(/^ +/, "")
		add_term($0)
		open = "term"
	} else if (/^ / && open != "") {
		add_text($0)
	} else {
		if (open != "paragraph")
			entries[c]++
		add_text($0)
		open = "paragraph"
	}
	next
}
