# shellcheck shell=bash
# Stages a build for the package or the tarball. The script that sources this takes BUILD_DIR and OUTPUT_DIR. The build
# is staged in $stage, without debug information.
set -euo pipefail
umask 022

here=$(dirname "$(realpath "$0")")
mkdir -p "$2"
# shellcheck disable=SC2034 # For the scripts that source this.
output_dir=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
stage=$scratch/stage
notices=$stage/files/share/doc/culprit/NOTICES

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

require_notices() {
	! grep '^No licence file was found' "$notices" >&2 || die "nothing is packed without the notices of what it holds"
	! grep 'GENERAL PUBLIC LICENSE' "$notices" >&2 || die "nothing under a GNU licence is packed, since its source is not"
}

"$here/stage" "$1" "$stage"
version=$("$stage/files/bin/culprit" --version)
version=${version#culprit }
find "$stage/files/bin/culprit" "$stage/files/lib" -type f \
	-exec strip --strip-unneeded --remove-section=.comment --remove-section=.note {} +
