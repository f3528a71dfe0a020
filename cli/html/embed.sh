#!/usr/bin/env bash
# Joins files into one `struct asset`, and prints it as C.
# usage: embed.sh NAME FILE...
set -euo pipefail

name=$1
shift

# The page's security policy admits the asset by this digest, and no other script or style.
digest=$(printf '%b' "$(cat "$@" | sha256sum | sed 's/ .*//; s/../\\x&/g')" | base64)

echo '#include "cli/html/document.h"'
echo 'static const unsigned char bytes[] = {'
cat "$@" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '0 };'
echo "const struct asset $name = { (const char *)bytes, \"$digest\" };"
