# What may be typed where, for the completions. Goes after help.awk, and reads docs/options.md as the second file.

# `keys` gets KEY= for each option, and `settings` KEY=WORD for each word that it takes.
/^\| `[a-z0-9_]+` \| `/ {
	split($0, cells, / \| /)
	key = substr(cells[1], 4, length(cells[1]) - 4)
	keys = keys " " key "="
	sub(/, from /, ", ", cells[3])
	count = split(cells[3], choices, /, or |, | or /)
	for (i = 1; i <= count; i++) {
		if (choices[i] !~ /^[a-z][a-z0-9_-]*$/)
			continue
		settings = settings " " key "=" choices[i]
		if (key == "mode")
			modes = modes " " choices[i]
	}
}

# One of file, folder, setting, words and text.
function kind_of(placeholder) {
	if (placeholder ~ /^(FILE|RUN)/)
		return "file"
	if (placeholder ~ /^(DIR|FOLDER)/)
		return "folder"
	if (placeholder == "KEY=VALUE")
		return "setting"
	return words_of(placeholder) == "" ? "text" : "words"
}

function words_of(placeholder) {
	if (placeholder == "M")
		return substr(modes, 2)
	return placeholder ~ /^[a-z|]+$/ && gsub(/\|/, " ", placeholder) ? placeholder : ""
}

# What a command takes besides flags and actions: a program, a file, a folder or text.
function operand_of(c) {
	return usage[c] ~ /COMMAND/ ? "program" : usage[c] ~ /RUN/ ? "file" : usage[c] ~ /FOLDER/ ? "folder" : "text"
}

function actions_of(c,    e, list) {
	for (e = 1; e <= entries[c]; e++)
		if (action[c, e] != "")
			list = list (list == "" ? "" : " ") action[c, e]
	return list
}

# Text that is safe inside single quotes in every shell, and inside zsh's brackets.
function plain(string) {
	gsub(/[`\\]|\[|\]/, "", string)
	gsub(/:/, ",", string)
	gsub(/'/, "'\"'\"'", string)
	return string
}
