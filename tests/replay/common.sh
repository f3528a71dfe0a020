# shellcheck shell=bash
# Sourced by each test of replays, which is given the paths of culprit and of recapture.
here=$(realpath "$(dirname "$0")")
# shellcheck disable=SC2034 # For the tests.
recapture=$(realpath "$2")
# shellcheck source=tests/cli/common.sh
source "$here/../cli/common.sh"

# The names of the corpus's replays.
replays() {
	basename -s .bin.xz "$here"/corpus/*.bin.xz
}

# unpack NAME: as NAME.bin.
unpack() {
	xz -dc "$here/corpus/$1.bin.xz" >"$1.bin"
}
