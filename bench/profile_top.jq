# The last table of bench/profile, from the lines of `perf report` and Culprit's $report.

def trim: sub("^ +"; "") | sub(" +$"; "");
def pad($width): tostring | " " * ([$width - length, 1] | max) + .;
def percent: . * 1000 | round | "\(. / 10 | floor).\(. % 10)%";

# Some functions of the C library have two names.
def unalias: sub("^__memcpy_"; "__memmove_") | sub("^cfree\\b"; "free");

# perf cannot tell apart the functions that have no symbol, so those of one module are put together.
def label_of($file; $name):
	if ($file | test("^\\[JIT\\]|^perf-|^//anon|^\\[unknown\\]")) or $name == "[generated code]" then "[generated code]"
	elif $name | test("(^|\\+)0x[0-9a-f]+$|^0+$") then "\($file), without symbols"
	else "\($name | unalias | sub("[(@].*"; "") | sub("\\.(isra|part|constprop|cold|lto_priv).*"; "")) (\($file))" end;

# From {name, samples} to an object of {rank, share} by name.
def ranking: (map(.samples) | add) as $all | group_by(.name) | map({name: .[0].name, share: (map(.samples) | add / $all)})
	| sort_by(-.share) | to_entries | map({key: .value.name, value: {rank: (.key + 1), share: .value.share, all: $all}}) | from_entries;
def top_ten: with_entries(select(.value.rank <= 10)) | keys;
# How far apart two shares are, in standard deviations of the difference between two counts of the same thing.
def apart($a; $b): ($a.share - $b.share | fabs) / ($a.share / $a.all + $b.share / $b.all | sqrt);
def cells: if . then (.rank | pad(5)) + (.share | percent | pad(7)) else "-" | pad(12) end;

[inputs | split("\t") | map(trim) | select(length == 4 and (.[1] | startswith("culprit") | not))
	| {samples: (.[0] | tonumber), name: label_of(.[2]; .[3] | sub("^\\[.\\] "; ""))}] as $perf_rows
| [$report[0].functions[] | select(.self > 0) | {samples: .self, name: label_of(.module; .name)}] as $our_rows
| ($perf_rows | ranking) as $perf | ($our_rows | ranking) as $ours
| ([$perf, $ours | top_ten[]] | unique | sort_by($perf[.].rank // infinite)) as $names
| "\("perf" | pad(12))\("Culprit" | pad(12))  ratio  function, by its own samples",
	($names[] | ($perf[.] | cells) + ($ours[.] | cells)
		+ (if $perf[.] and $ours[.] then $ours[.].share / $perf[.].share * 100 | round / 100 else "-" end | pad(7)) + "  " + .),
	"\(20 - ($names | length)) of the top ten are the same, and their shares differ by \(
		[$names[] | ($perf[.].share // 0) - ($ours[.].share // 0) | fabs] | max | percent) of all at most.",
	"Further apart than chance allows (3 deviations): \([$names[] | select(apart($perf[.] // {share: 0, all: 1};
		$ours[.] // {share: 0, all: 1}) > 3)] | if length > 0 then join("; ") else "none" end).",
	"perf took \($perf_rows | map(.samples) | add) samples, and Culprit \($our_rows | map(.samples) | add) by \(
		$report[0].sampling.sampler)."
