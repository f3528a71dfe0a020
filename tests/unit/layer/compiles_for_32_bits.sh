#!/usr/bin/env bash
# Puts each source of the layer through the compiler's checks as 32-bit code. Unlike a build, it needs only libc's headers.
set -euo pipefail

cd "$1"
# Debian keeps the kernel's x86 headers where only a 64-bit compilation looks.
flags="-m32 -msse2 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -Wno-psabi"
flags+=" -idirafter /usr/include/x86_64-linux-gnu -fsyntax-only -Werror"
# shellcheck disable=SC2086 # A list.
if ! cc $flags -x c - <<<'#include <errno.h>' 2>/dev/null; then
	echo "skipped: there are no 32-bit headers (libc6-dev-i386)"
	exit 77
fi

# One run of the compiler for each folder. With no output to keep, ccache would only add time.
commands=$(jq -r --arg flags "$flags" '
	map(select(.output | test("^(base|config|core|counters|fonts|layer|os|overlay|recording)/(?!librecording_reader|generate)")))
	| group_by(.command | sub(" -MD .*"; ""))[]
	| "\(.[0].command | sub(" -MD .*"; "") | sub("^\\S*ccache "; "")) \($flags) \(map(.file) | @sh)"' compile_commands.json)
[[ $commands == *layer/present.c* ]] || { echo "the layer's sources were not found" && exit 1; }
CCACHE_DISABLE=1 sh -ec "$commands"
