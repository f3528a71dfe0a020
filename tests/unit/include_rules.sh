#!/usr/bin/env bash
# Holds the product's folders to the table in docs/architecture.md, and refuses circles of includes.
# Takes the source folder and core's library.
set -euo pipefail
shopt -s globstar nullglob

core_library=$(realpath "$2")
cd "$1"

# Memory, mathematics, strings, base/array.h and base/text.h; then what compilers add of their own.
readonly CORE_MAY_CALL='^((m|c|re)alloc(array)?|free|mmap(64)?|munmap|madvise|qsort|(exp|expm1|log|pow|sqrt|hypot|fmax|fmin|'\
'floor|ceil|l?l?round|trunc)f?|mem.*|str(chr|rchr|str|n?cmp|c?spn|n?len)|(array|text)_.*|_.*)$'

# Reads "FILE:#include NAME" lines, and prints those that the table does not allow.
# shellcheck disable=SC2016 # An awk program.
broken_rules() {
	awk -F '|' '
		FILENAME != "-" {
			if (match($2, /^ `[a-z0-9]+\/` $/)) allowed[substr($2, 3, RLENGTH - 4)] = $2 $4
			next
		}
		{
			folder = substr($0, 1, index($0, "/"))
			match($0, /["<][^">]*/)
			name = substr($0, RSTART + 1, RLENGTH - 1)
			from = substr(name, 1, index(name, "/"))
			is_ours = from in allowed || from == "vulkan/" || (from && substr($0, RSTART, 1) == "\"")
			if (!(folder in allowed) || name ~ /\.\./ ||
			    (is_ours && !index(allowed[folder], "`" from "`") && !index(allowed[folder], "`" name "`"))) print
		}' docs/architecture.md -
}

# Reads the same lines, and prints the modules of each circle. A module is NAME.c, NAME.h and NAME_private.h.
circles() {
	sed -nE 's/(_private)?\.[ch]:.*"(.*)\.h"/ \2/; s/_private$//; /^[^:]*$/p' | { tsort >/dev/null || true; } 2>&1
}

[[ $(printf '%s\n' 'a.c:#include "b/b.h"' 'b/b.h:#include "c.h"' 'c.c:#include "a_private.h"' | circles) == *b/b* &&
	-z $(printf '%s\n' 'a.c:#include "a_private.h"' 'a_private.h:#include "a.h"' | circles) ]] ||
	{ echo "the check for circles is wrong" && exit 1; }

control=$(printf '%s\n' 'core/a.c:#include "os/threads/watch.h"' 'os/a.c:#include "core/blame/blame.h"' 'cli/a.c:#include <session/intake/api.h>' \
	'core/a.c:#include <vulkan/vulkan.h>' 'base/a.c:#include "tests/a.h"' 'os/a.c:#include "os/../cli/a.h"' 'new/a.c:#include <a.h>')
[[ $(broken_rules <<<"$control") == "$control" ]] || { echo "the check lets a broken rule pass" && exit 1; }

sources=()
for folder in */; do
	[[ $folder == @(tests|bench|build*)/ || -f $folder/build.ninja ]] || sources+=("$folder"**/*.[ch])
done
includes=$(grep -H '^\s*#\s*include' "${sources[@]}")
problems=$(
	broken_rules <<<"$includes"
	circles <<<"$includes"
	comm -23 <(nm -ju "$core_library" | sort -u) <(nm -j --defined-only "$core_library" | sort -u) |
		grep -Ev "$CORE_MAY_CALL" | sed 's|^|core/ calls |' || true
)
[[ -z $problems ]] || { printf 'against docs/architecture.md:\n%s\n' "$problems" && exit 1; }
