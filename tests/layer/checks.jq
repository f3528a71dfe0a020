# Filters for the layer tests. A check gives true, or stops with an error that shows the values.

def equals($wanted): . == $wanted or error("\(tojson) instead of \($wanted | tojson)");
def between($low; $high): (type == "number" and . >= $low and . <= $high) or error("\(.) is not in \($low)..\($high)");
def near($wanted; $margin): between($wanted - $margin; $wanted + $margin);
def within_tenth_of($wanted): near($wanted; $wanted / 10);
def colour_near($wanted; $margin): [., $wanted] | transpose | all(.[1] as $value | .[0] | near($value; $margin));

def mean: add / length;
def percentile($p): sort | .[(length * $p / 100 | ceil) - 1];

# These filters take the array of all events.
def events($type): map(select(.type == $type));
def summaries($reason): events("summary") | map(select(.reason == $reason));
def run_summary: summaries("exit") | map(select(.scope == "run"))
	| if length == 1 then .[0] else error("\(length) summaries of the run at exit") end;
def all_frames: .frames + .outside_play.frames;
def slow_frame($number): (events("slow")[] | select(.frame == $number)) // error("frame \($number) is not slow");
def blames($cause): .cause == $cause or error("\(.cause) instead of \($cause): \(del(.work) | tojson)");

# These filters take a report, or any other object that has zones and counters.
def entry($path): (.[] | select(.path == $path)) // error("no zone \($path | tojson) among \(map(.path) | tojson)");
def zone($path): .zones // [] | entry($path);
def cpu_zone($path): .cpu_zones // [] | entry($path);
def children($path): [.zones[]? | select(.path[:-1] == $path).path[-1]] | sort;
def has_children($path; $names): children($path) | equals($names | sort);
def has_counters($wanted): . as $whole | [$wanted | to_entries[] | select($whole.counters[.key] != .value)
	| "\(.key) of \(($whole.path | arrays) // "the frame") is \($whole.counters[.key]) instead of \(.value)"]
	| length == 0 or error(join(", "));

# These filters take a line of the passes game's log, or a ledger in that line.
def scenes: keys - ["frame", "did"] | .[];
def commands: {draws, dispatches, binds, transfers, barriers, uploaded_bytes};
def statistics: {vertices, primitives, vertex_invocations, clipping_invocations, clipped_primitives,
	fragment_invocations, compute_invocations};
