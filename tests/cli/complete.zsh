# complete.zsh FOLDER LINE: types the line and Tab into an interactive zsh that has the folder's completions, and prints
# what it offers.
zmodload zsh/zpty
export FOLDER=$1 OFFERED=$PWD/offered
: >$OFFERED
cat >setup.zsh <<'END'
fpath=($FOLDER $fpath)
autoload compinit
compinit -u -d ./zcompdump
compadd() {
	local -a matches
	# With these flags a caller only asks what would match.
	if ((! ${@[1,${@[(i)(-|--)]}][(I)-[OAD]]})); then
		builtin compadd -O matches "$@"
		print -rl -- $matches >>$OFFERED
	fi
	builtin compadd "$@"
}
comppostfuncs=(exit)
END
zpty shell zsh -fi
zpty -w shell 'source ./setup.zsh'
zpty -wn shell "$2"$'\t'
zpty -r shell >/dev/null
cat $OFFERED
