# shellcheck shell=bash
# What tools/test and tools/stress share: their build, and the count of results. Sourced, not run.
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

build_dir=${BUILD_DIR:-$source_dir/build-test}
passed=0
skipped=0
failures=()

build_for_tests() {
	# Line tables are enough for a backtrace, and the rest of the debug information is a fifth of the compiler's time.
	CFLAGS="-g1 ${CFLAGS:-}" configure "$build_dir" -Dwerror=true -Dtests=enabled -Ddebug=false
	build "$build_dir"
}

# result_of STATUS
result_of() {
	case $1 in
	0) echo OK ;;
	77) echo SKIP ;;
	*) echo FAIL ;;
	esac
}

# count NAME RESULT
count() {
	case $2 in
	OK) passed=$((passed + 1)) ;;
	SKIP) skipped=$((skipped + 1)) ;;
	*) failures+=("$1") ;;
	esac
}

# Fails if any test did.
print_counts() {
	echo
	((${#failures[@]} == 0)) || printf 'failed: %s\n' "${failures[@]}"
	((skipped == 0)) || echo "$skipped skipped"
	echo "$passed passed, ${#failures[@]} failed"
	((${#failures[@]} == 0))
}
