# Filters for the profiler's tests and benchmark. A check gives true, or stops with an error that shows the values.

def share(test): (map(select(test)) | length) / length;

# These filters take a report.
def function($name): first(.functions[] | select(.name == $name)) // error("\($name) has no samples");
def lock($name): first(.locks[]? | select(.function == $name)) // error("no lock wait in \($name): \(.locks | tojson)");
# The lines of the hot game's log that have a stall, each with its slow frame as `event`, or with null.
def stalls($presents): INDEX(.slow[]?; .frame) as $slow | $presents | map(select(.stall) | .event = $slow["\(.frame)"]);

# Takes one element of `stalls`. Only the stall's callees may come before its function on the stack: the C library, or
# its own helper.
def is_pinned: .function as $name | .event.stack // []
	| if $name == "rebuild_navmesh" then .[0] == $name else index($name) != null end;

# Takes an array of stalls. The test must hold for one stall of each kind and place, and for half of all stalls.
def each_kind(test): (length > 0 and share(test) >= 0.5 and (group_by([.stall, .far]) | all(any(test))))
	or error("not so for \(map(select(test | not) | .event |= {ms, cause, thread, function, stack}) | tojson)");

def has_frame($name): index($name) != null or error("\($name) is not in \(tojson)");

# Takes a CPU zone.
def mostly($names): ([.functions[] | select(.name | IN($names[])).self] | add // 0) >= 0.9 * ([.samples, 1] | max)
	or error("\(.path) has \(.functions | tojson)");

# These filters take an annotation, or the line that hottest_line gives.
def hottest_line: .self as $all | [.source[].lines[]] | max_by(.self) | .share = .self / $all;
def is_line($text; $least_share): (.text | contains($text)) and .share >= $least_share or error(tojson);
