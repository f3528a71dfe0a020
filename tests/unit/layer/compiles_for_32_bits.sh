#!/usr/bin/env bash
# Puts each source of the layer through the compiler's checks as 32-bit code. Unlike a build, it needs only libc's headers.
set -euo pipefail

cd "$1"
# Debian keeps the kernel's x86 headers where only a 64-bit compilation looks.
flags="-m32 -msse2 -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -Wno-psabi"
flags+=" -idirafter /usr/include/x86_64-linux-gnu -g0 -Werror"
# shellcheck disable=SC2086 # A list.
if ! cc $flags -fsyntax-only -x c - <<<'#include <errno.h>' 2>/dev/null; then
	echo "skipped: there are no 32-bit headers (libc6-dev-i386)"
	exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo '#include "layer/newer_vulkan.h"' >"$scratch/vulkan.h"

# One run of the compiler for each folder. With no output to keep, ccache would only add time. Vulkan's headers are
# larger than any source that includes them, so they are compiled once.
commands=$(jq -r --arg flags "$flags" --arg header "$scratch/vulkan.h" '
	map(select(.output | test("^(base|config|core|counters|fonts|layer|os|overlay|recording)/(?!librecording_reader|generate)")))
	| group_by(.command | sub(" -MD .*"; ""))[]
	| "\(.[0].command | sub(" -MD .*"; "") | sub("^\\S*ccache "; "")) \($flags)" as $compiler
	| if .[0].output | startswith("layer/") then "\($compiler) \($header | @sh); \($compiler) -include \($header | @sh)"
		else $compiler end + " -fsyntax-only \(map(.file) | @sh)"' compile_commands.json)
[[ $commands == *layer/swapchain/present.c* ]] || { echo "the layer's sources were not found" && exit 1; }
# Meson sets this for what is under test, and it slows the compiler.
unset MALLOC_PERTURB_
CCACHE_DISABLE=1 sh -ec "$commands"
