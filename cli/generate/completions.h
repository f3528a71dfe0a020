/* The rows from which culprit.bash, culprit.zsh and culprit.fish complete. Each row has a context, a word to offer in
 * it, and that word's help. A shell takes the rows of the first of these contexts that has any:
 *
 *   "run -o mode="   the command, the word before the cursor, and the key of the KEY=VALUE at the cursor
 *   "run -o"         the command, and the word before the cursor
 *   "run -"          the command, if the word at the cursor starts with a dash
 *   "run"            the command
 *
 * While the command's own name is being typed, the context is "culprit". The words <file>, <folder>, <program> and
 * <nothing> stand for what the shell finds by itself. */
#pragma once

/* Prints a command that prints the rows, with tabs between the fields. All three shells read it alike. */
void completions_print(void);
