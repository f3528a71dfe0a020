#!/usr/bin/env bash
# `culprit annotate`, on samples planted at known instructions of a small library.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
plant_samples=$(realpath "$3")

mkdir "$scratch/src" "$scratch/no-programs"
cat >"$scratch/src/world.c" <<'END'
int puts(const char *);
void abort(void);

static inline unsigned mix(unsigned hash)
{
	return hash * 0x1234567;
}

__attribute__((noinline)) static unsigned draw(unsigned n)
{
	return n * 0x7654321;
}

__attribute__((noinline)) unsigned sound(unsigned n)
{
	return n * 0x5555577;
}

unsigned step(unsigned hash, int count, unsigned (*then)(unsigned))
{
	for (int i = 0; i < count; i++) {
		hash = mix(hash);
		hash ^= 0xabcdef;
	}
	if (hash == 7)
		abort();
	puts("stepped");
	hash = then(hash);
	return draw(hash) + 1;
}

#define TEN(x) x x x x x x x x x x
void sprawl(volatile int *cell)
{
	TEN(TEN(*cell += 1;))
	__asm__(".byte 0x62, 0xf3, 0x75, 0x48, 0x25, 0x44, 0x24, 0x01, 0x96"); /* vpternlogd */
	*cell *= 0x3333377;
}
END

# build [FLAG]...
build() {
	cp -r "$scratch/src" .
	cc -O2 -g -shared -fPIC -nostdlib -Wl,--build-id=none "$@" "$PWD/src/world.c" -o world.so
	objdump -d --no-show-raw-insn -M intel world.so >listing
}

# at PATTERN [OFFSET]: the address of the first instruction that matches.
at() {
	printf %x $((0x$(grep -m 1 -E "^ +[0-9a-f]+:.*$1" listing | tr -d ' ' | cut -d : -f 1) + ${2:-0}))
}

# plant [counted]
plant() {
	rm -rf out && mkdir out
	echo '{"type": "start", "t": 0, "format": 1}' >out/events.jsonl
	"$plant_samples" out "$PWD/world.so" "$@"
}

# 80 samples in step's own code, and 120 in what it calls.
plant_step() {
	local indirect
	indirect=$(at 'call +([er][a-z0-9]+$|DWORD PTR \[esp)' 1)
	plant "$@" <<-END
		60 slow $(at 0x1234567)
		20 ordinary $(at 0xabcdef)
		90 ordinary $indirect $(at 0x7654321)
		30 ordinary $indirect $(at 0x5555577)
		2 wait $indirect $(at 0x5555577)
	END
}

# annotate STATUS ARGUMENT...: with no llvm-mca, unless $programs names a folder with one.
annotate() {
	exits "$1" env PATH="${programs:-$scratch/no-programs}" "$culprit" annotate "${@:2}" out
}

row() {
	grep -qE "$1" stdout || fail "no row matches '$1'"
}

test_lines_and_instructions_have_their_shares() {
	build && plant_step
	annotate 0 step
	row '^ 75\.0% +22 +hash = mix\(hash\);'
	row '^ 25\.0% +23 +hash \^= 0xabcdef;'
	row '^ 75\.0% .* imul .*0x1234567 +\[mix world.c:6\]$'
	has stdout 'Inlined functions 75.0% mix'
	row '^ 75\.0% +6 +return hash \* 0x1234567;$'
	has stdout 'No instructions per cycle or miss rates: this processor has no counters.'
	has stdout 'No latency, throughput or ports: llvm-mca is not installed.'
	lacks stdout $'\e'
	annotate 0 step --source
	lacks stdout imul
	annotate 0 step --asm --att
	lacks stdout 'mix(hash)'
	row 'imull [$]0x1234567, %e'
	annotate 0 step --side-by-side
	row '^ 75\.0% +22: hash = mix\(hash\); +┃ 75\.0% .* imul'
}

test_a_call_divides_among_its_callees() {
	build && plant_step
	annotate 0 step --callees --source
	has stdout '60.0% 28 hash = then(hash); ↳ 45.0% in draw ↳ 15.0% in sound ↳ 2.0 ms blocked, in 2 waits'
	annotate 0 step --json
	json_holds '.self == 80 and .total == 200 and ([.instructions[].total // 0] | add) == 200'
	json_holds '[.instructions[].callees // empty] == [[{name: "draw", total: 90}, {name: "sound", total: 30}]]'
}

test_recursion_counts_a_sample_once() {
	build
	echo "10 slow $(at 'call +[er][a-z0-9]+$' 1) $(at 0xabcdef)" | plant
	annotate 0 step --json
	json_holds '.self == 10 and .total == 10 and ([.source[0].lines[].total // 0] | add) == 10'
}

test_jumps_and_calls_lead_somewhere_however_it_is_linked() {
	local flags
	for flags in -m64 -fno-plt '-fcf-protection -Wl,-z,ibtplt' -m32; do
		# shellcheck disable=SC2086
		build $flags && plant_step
		annotate 0 step --json
		json_holds '[.instructions[].target // empty] | contains(["puts", "draw", "abort"])'
		# shellcheck disable=SC2016
		json_holds '.instructions as $all | [$all[] | select(.jump) | $all[.jump].address == (.text | split(" ")[1])]
			| length > 1 and all'
	done
	annotate 0 step --asm
	row '┌> imul'
	row '└─ jne'
}

test_the_selection_narrows_the_samples() {
	build && plant_step
	annotate 0 step --slow
	row '^100\.0% +22 '
	annotate 0 step --from 2 --to 3
	row '^100\.0% +23 '
	annotate 1 sound --slow
	has stderr 'sound has no samples in the slow frames'
}

test_a_function_may_be_inlined_misspelt_or_typed_with_parameters() {
	build && plant_step
	annotate 0 'mix(unsigned int)'
	row '^100\.0% +6 +return hash'
	has stdout 'inlined into step'
	lacks stdout 0xabcdef
	annotate 1 stap
	has stderr '"step"'
	exits 2 "$culprit" annotate
	annotate 2 step --source-map nowhere
}

test_cold_stretches_fold_and_an_unknown_instruction_keeps_the_rest_in_step() {
	build
	echo "5 slow $(at 0x3333377)" | plant
	annotate 0 sprawl --asm
	row '⋮ [0-9]+ instructions'
	row '^100\.0% .* imul'
	(($(wc -l <stdout) < 30)) || fail 'it is not folded'
	annotate 0 sprawl --asm --all
	(($(wc -l <stdout) > 300)) || fail 'it is folded'
}

test_code_without_lines_or_names_is_shown_as_assembly() {
	build -g0 && plant_step
	annotate 0 step --source
	has stdout 'No source: world.so has no debug information'
	row '^ 75\.0% .* imul'
	build -s && plant_step
	annotate 0 "world.so+0x$(at 0x7654321)"
	row '^100\.0% .* imul'
}

test_a_changed_binary_is_refused() {
	build && plant_step
	build -O1
	annotate 1 step
	has stderr 'world.so has changed since the run'
	same "$(cat stdout)" ''
}

test_moved_source_is_found_by_a_map() {
	build && plant_step
	mv src moved
	annotate 0 step
	has stdout "No source from $PWD/src/world.c: No such file or directory"
	has stdout '75.0% world.c:22'
	row '^ 75\.0% +22 .* imul'
	annotate 0 step --source-map "$PWD/sr=$PWD/moved"
	has stdout 'No source'
	annotate 0 step --source-map "$PWD/src=/nowhere" --source-map "$PWD/src/=moved"
	row '^ 75\.0% +22 +hash = mix'
	lacks stdout Warning
	exits 0 "$culprit" report out --html page.html --source-map "$PWD/src=moved"
	has page.html 'hash = mix(hash)'
	has stderr "page.html holds the source code and assembly"
	exits 0 "$culprit" report out --html page.html
	has stderr "page.html holds the assembly"
	exits 0 "$culprit" report out --html page.html --no-code
	lacks stderr holds
	exits 2 "$culprit" report out --source-map "$PWD/src=moved"
}

test_paths_of_modules_and_sources_show_no_home_folder() {
	build && plant_step
	exits 0 "$culprit" annotate step out --json --no-redact
	has stdout "$PWD/src/world.c"
	exits 0 "$culprit" annotate step out --json
	has stdout '"~/src/world.c"'
	lacks stdout "$PWD"
	exits 0 "$culprit" report out --json --html page.html
	lacks stdout "$PWD"
	lacks page.html "$PWD"
}

test_source_that_changed_gets_a_warning() {
	build && plant_step
	touch -d tomorrow src/world.c
	annotate 0 step
	has stdout 'world.c is newer than world.so'
	sed -i '10,$d' src/world.c
	annotate 0 step
	has stdout 'world.c ends before line 30'
}

test_source_stays_text() {
	build && plant_step
	annotate 0 step --source
	mv stdout clean
	sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' src/world.c
	touch -r world.so src/world.c
	annotate 0 step --source
	cmp clean stdout
	sed -i "22s/;/; \x1b[2J \xff \x00 $(printf %09000d 0)/" src/world.c
	annotate 0 step --json
	json_holds '.source[0].lines[] | select(.line == 22).text | test("^ {8}hash.*; \ufffd.2J \ufffd \ufffd 0{300,400}…$")'
	rm src/world.c
	mkfifo src/world.c
	annotate 0 step
	has stdout 'it is not a regular file'
}

test_the_processors_counters_give_rates_by_line() {
	build && plant_step counted
	annotate 0 step --source
	row '^ 75\.0% +0\.50 +10\.0% +1\.0% +22 '
	row '^ 25\.0% +1\.00 +20\.0% +2\.0% +23 '
	has stdout '0.63 instructions per cycle'
	lacks stdout 'No instructions per cycle'
}

# A stand-in for llvm-mca. It has figures for imul and xor, reports add as unsupported, and cannot parse push.
stand_in_for_llvm_mca() {
	mkdir bin
	echo 'exit 1' >bin/llvm-mca-9
	cat >bin/llvm-mca-14 <<-END
		#!$BASH
		[[ \$* == *'-mcpu=a b; c'* ]] || { echo 'no such processor' >&2; exit 1; }
		while read -r line; do
			((++number))
			case \$line in
			*BEGIN*) region=\${line##* } ;;
			push*) echo "<stdin>:\$number:1: error: invalid instruction" >&2 ;;
			add*) echo 'error: found an unsupported instruction in the input assembly sequence.' >&2; exit 1 ;;
			[a-z]*)
				[[ \$line == imul* ]] && row='3 1.00' ports='- - 1.00' || row='1 0.25' ports='- 0.50 0.50'
				printf '%s\n' "[0] Code Region - \$region" '[1]: #uOps' '[1] [2] [3] Instructions:' " 1 \$row \$line" '' \
					'[0]   - SKLDivider' '[1]   - SKLPort0' '[2]   - SKLPort1' '' \
					'Resource pressure per iteration:' '[0] [1] [2]' " \$ports" ;;
			esac
		done
	END
	chmod +x bin/*
}

test_llvm_mca_gives_timings_for_the_instructions_that_it_knows() {
	local programs=$PWD/bin
	build && plant_step
	stand_in_for_llvm_mca
	annotate 0 step --asm --cpu 'a b; c'
	row 'latency +throughput +ports'
	row 'imul .*0x1234567 +3 +1\.00 +p1 '
	annotate 0 step --json --cpu 'a b; c'
	json_holds '.instructions | all(has("latency") != (.text | test("^(push|add)")))'
	json_holds '.instructions[] | select(.text == "ret") | .ports == "p0,1" and .throughput == 0.25'
	annotate 0 step --cpu other
	has stdout 'llvm-mca gave none: no such processor'
	lacks stdout 'latency throughput'
	exits 0 env "PATH=$programs" "$culprit" report out --html page.html --cpu 'a b; c'
	has page.html '"timings_for":"a b; c"'
}

run_tests
