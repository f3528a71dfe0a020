# shellcheck shell=bash disable=SC2034,SC2154 # It shares the variables of the layer tests' harness, which sources it.
# Runs a test's programs on a sanitized build of the layer. The games and the driver stay as they are.

sanitizer_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
keep_loaded=$build_dir/tests/sanitizer/libkeep_loaded.so

# build_sanitized address|thread [TARGET...]: incremental, and safe beside another test that does the same.
build_sanitized() (
	local folder=$build_dir/sanitized-$1 checks=$1 flags=-g1

	if [[ $1 == address ]]; then
		checks+=,undefined
		flags+=' -fsanitize=float-cast-overflow -fno-wrapv -fno-omit-frame-pointer'
	fi
	# shellcheck source=tools/setup.sh
	source "$sanitizer_dir/../../tools/setup.sh"
	exec 9>"$folder.lock"
	flock 9
	configure "$folder" -Dtests=enabled -Dlayer32=disabled -Doptimization=1 -Ddebug=false -Db_lundef=false \
		"-Db_sanitize=$checks" "-Dc_args=$flags"
	build "$folder" "${@:2}"
)

# use_sanitizer address|thread: applies to the programs started from now on. `address` finds leaks and undefined
# behaviour too.
use_sanitizer() {
	local runtime settings problem tries=1

	case $1 in
	address)
		settings=(ASAN_OPTIONS=detect_stack_use_after_return=1:verify_asan_link_order=0
			UBSAN_OPTIONS=print_stacktrace=1:print_summary=1
			"LSAN_OPTIONS=exitcode=0:print_suppressions=0:suppressions=$sanitizer_dir/leaks.supp")
		;;
	thread)
		# Culprit's threads have their own descriptor tables, so the same number is not the same file, and implies no
		# ordering. A library in races.supp that unlocks in a tail call seems to unlock a mutex that was never locked.
		settings=("TSAN_OPTIONS=exitcode=0:history_size=7:io_sync=0:report_mutex_bugs=0:suppressions=$sanitizer_dir/races.supp")
		;;
	*) fail "there is no sanitizer named \"$1\": there are address and thread" ;;
	esac
	DEADLINE_S=120
	layer_prefix=$build_dir/sanitized-$1
	layer_library=$layer_prefix/layer/libVkLayer_culprit.so
	build_sanitized "$1" layer/libVkLayer_culprit.so || fail "the layer does not build with the $1 sanitizer"
	runtime=$(ldd "$layer_library" | awk '/lib[at]san/ { print $3 }')
	[[ -n $runtime ]] || skip "only GCC links its sanitizers into a library"

	# Older runtimes need addresses that newer kernels may give away at random.
	unrandomized=(setarch -R)
	setarch -R true 2>/dev/null || unrandomized=() tries=20
	sanitized=("${unrandomized[@]}" env "${settings[@]}" "LD_PRELOAD=$runtime:$keep_loaded")
	while ((tries-- > 0)); do
		problem=$(timeout "$DEADLINE_S" "${sanitized[@]}" true 2>&1 | head -n 3) || problem+=" (status $?)"
		[[ -z $problem ]] || skip "the $1 sanitizer cannot run on this machine: $problem"
	done
}

# Prints the reports of the last program. Of ThreadSanitizer's warnings, these are left out:
# - one with the layer in none of the stacks that clash, as between a driver's thread and a destructor of the loader's;
# - one about a descriptor, whose number means another file in each of our threads;
# - one that the exit has cut short, before it has said what it is about.
sanitizer_reports() {
	awk '/(WARNING|ERROR|FATAL): [A-Za-z]+Sanitizer|Sanitizer: CHECK failed|: runtime error: / { is_open = 1 }
		!is_open { next }
		{ report = report $0 "\n" }
		/^  (Location is|Thread T|Mutex .* created at)/ { is_past_stacks = 1 }
		/libVkLayer_culprit/ && !is_past_stacks { is_ours = 1 }
		/^SUMMARY: / {
			if (report !~ /WARNING: ThreadSanitizer/ || (is_ours && report !~ /Location is file descriptor/)) printf "%s", report
			report = is_open = is_past_stacks = is_ours = ""
		}
		END { if (report !~ /WARNING: ThreadSanitizer/) printf "%s", report }' err
}

expect_no_sanitizer_report() {
	local reports

	((${#sanitized[@]})) || return 0
	reports=$(sanitizer_reports)
	[[ -z $reports ]] || fail "a sanitizer reports:"$'\n'"$reports"
}
