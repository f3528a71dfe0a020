# Turns the array of judged runs into text. $misses adds a line for each stall that was not named rightly.

def causes: ["cpu", "file", "paging", "lock", "sleep", "preempted", "stopped", "handoff", "pipeline", "resource", "gpu",
  "submit", "present", "swapchain", "pacing", "overlay", "unattributed", "none"];
def spaces($count): [range($count) | " "] | join("");
def left($width): tostring | . + spaces($width - length);
def right($width): tostring | spaces($width - length) + .;
def count(test): map(select(test)) | length;
def share(test): if length == 0 then "-" else "\(count(test) * 1000 / length | round / 10)%" end;
def fair: map(select(.verdict | IN("right", "wrong", "unattributed", "unreported")));
def named_rightly: .verdict == "right";

def confusion:
  . as $stalls
  | (causes | map(select(IN($stalls[] | .kind, .named)))) as $columns
  | def row(cell): $columns | map((length + 1) as $width | cell | right([$width, 4] | max)) | join("");
    ("planted" | left(10)) + row(.),
    ($columns[] as $kind
      | $stalls | map(select(.kind == $kind)) | select(length > 0) as $row
      | ($kind | left(10)) + row(. as $cause | $row | count(.named == $cause) | if . == 0 then "." else . end));

# A stop has no thread, and any thread may be the one that waits for a busy GPU.
def shares($title):
  fair as $fair
  | ($title | left(24)) + ([
      ($fair | length, share(named_rightly), share(.verdict == "wrong"),
        share(.verdict == "unattributed"), share(.verdict == "unreported"),
        (map(select(.kind | IN("stopped", "gpu") | not)) | share(.event.thread == .thread)),
        (map(select(.kind == "file")) | share(.file as $file | .event.detail // "" | contains($file)))),
      count(.verdict == "not slow"), count(.verdict == "machine"), count(.verdict == "even pair")
    ] | map(right(9)) | join(""));

def group_tables:
  "== \(.[0].scenario | split("/")[0]) ==", (fair | confusion), "",
  spaces(24) + (["scored", "right", "wrong", "unattr.", "no event", "thread", "file", "not slow", "machine", "even"]
    | map(right(9)) | join("")),
  (group_by(.scenario)[] | shares(.[0].scenario)),
  (group_by(.place) | select(length > 1)[] | shares("on \(.[0].place)")),
  shares("all"), "";

def miss:
  "\(.scenario) frame \(.frame.number): \(.kind)/\(.variant)\(if .lesser then " with \(.lesser)" else "" end)"
  + " on \(.thread) (\(.place), \(if .late then "late" else "early" end)), \(.planted_ms) ms planted,"
  + " \(.machine_ms) the machine's, frame \(.frame.ms), usual \(.frame.usual_ms)\n    \(.event | del(.type, .t, .work) | tojson)";

def target($what; $measured; $target): ($what | left(48)) + ($measured | left(40)) + $target;

def accuracy($group; $what; $target):
  [.[] | select(.group == $group) | .stalls[]] | fair | select(length > 0)
  | target($what; "\(share(named_rightly)) of \(length), \(share(.verdict == "wrong")) wrong"; $target);

def cost:
  .[] | select(.group == "cost") | .fps as $fps | .census[0].threads as $threads | .census[]
  | "\(.culprit_ms / .ms * 10000 | round / 100)% of a core" as $share
  | if .phase == "playing"
    then target("Culprit's threads"; "\($share) (\($fps | round) fps, \($threads) threads)"; "1%")
    else target("  while nothing is presented"; $share; "") end;

def descriptors:
  (.[] | select(.scenario == "descriptors/bare") | .census[0]) as $bare
  | .[] | select(.scenario == "descriptors/layer") | .census[0]
  | target("descriptors held, \(.threads) threads";
      "\(.descriptors - $bare.descriptors), and \(.private_descriptors) in tables of its own"; "32");

(group_by(.group)[] | [.[].stalls[]] | select(length > 0) | group_tables),
(select($misses)
  | (.[].stalls | fair[] | select(named_rightly | not) | "MISSED " + miss),
    (.[].stalls[] | select(named_rightly and (.kind | IN("stopped", "gpu") | not) and .event.thread != .thread)
      | "THREAD " + miss),
    (.[].phantoms[]? | "PHANTOM \(tojson)"), ""),
target(""; "measured"; "target"),
accuracy("long"; "stalls of 50 ms and more, named rightly"; "99%"),
accuracy("short"; "stalls of 12 to 20 ms, two hand-offs away"; "95%, 2% wrong"),
accuracy("real"; "stalls in programs on Zink and Wine"; "95%"),
(map(select(.reported)) | select(length > 0)
  | target("slow frames that the game's clock does not see"; "\(map(.phantoms[]) | length) of \(map(.reported) | add)"; "0"),
    target("sleeps and reads cut short"; map(.interruptions) | add; "0")),
cost,
descriptors
