# shellcheck shell=bash
# What tools/test, tools/stress and tools/testbed share: their build, and the count of results. Sourced, not run.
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

# find_tests FOLDER [PATTERN...]: sets $names to each "topic/case" of tests/FOLDER that contains a pattern.
find_tests() {
	local patterns=("${@:2}")

	mapfile -t names < <(cd "$source_dir/tests/$1" && grep -H '^test_.*() {$' -- *.sh | sed 's|\.sh:test_\(.*\)() {|/\1|' |
		grep -F -f <(printf '%s\n' "${patterns[@]:-/}"))
	((${#names[@]})) || die "no test is named like that: ${patterns[*]}"
}

# run_tests COMMAND...: runs each of $names as COMMAND BUILD_DIR TOPIC CASE, and prints its result and figures.
run_tests() {
	local name began_s status output result

	for name in "${names[@]}"; do
		began_s=$SECONDS
		status=0
		output=$("$@" "$build_dir" "${name%/*}" "${name#*/}" 2>&1) || status=$?
		result=$(result_of $status)
		printf '%-90s %-4s %4d s\n' "$name" "$result" $((SECONDS - began_s))
		if [[ $result == FAIL ]]; then
			echo "$output"
		else
			sed -n 's/^\(figure\|skipped\): /    /p; s/^kept /    &/p' <<<"$output"
		fi
		count "$name" "$result"
	done
}

# Prints the counts of results, and fails if any test failed.
print_counts() {
	echo
	((${#failures[@]} == 0)) || printf 'failed: %s\n' "${failures[@]}"
	((skipped == 0)) || echo "$skipped skipped"
	echo "$passed passed, ${#failures[@]} failed"
	((${#failures[@]} == 0))
}
