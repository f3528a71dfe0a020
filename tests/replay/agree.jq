# Sets the events of a replay ($replayed) against those of the run itself ($live), field by field.

def findings: map(select(.type | IN("slow", "episode", "summary", "map", "scene", "zones")));

# Observations have no home folder.
def without_home: walk(if type == "string" then split(env.HOME + "/") | join("~/") else . end);

# Where two lists of events first differ; nothing if they do not.
def first_difference($a; $b):
  first(range([$a, $b | length] | max) | select($a[.] != $b[.]) | {live: ($a[.] | without_home), replayed: $b[.]}
    | [(.live, .replayed) | paths(scalars)] as $paths
    | first($paths[] as $path | select((.live | getpath($path)) != (.replayed | getpath($path)))
      | {type: (.live // .replayed).type, t: (.live // .replayed).t, $path,
         live: (.live | getpath($path)), replayed: (.replayed | getpath($path))}));

def whole_run($live; $replayed):
  {slow: ($live | map(select(.type == "slow")) | length),
   difference: (first_difference($live | findings; $replayed | findings) // null)};

# A capture reports the frames from $first to $last. The run's summaries cover more, and an episode that is still open
# at the capture goes on in the run.
def stretch($live; $replayed; $first; $last):
  def verdicts:
    map(select(.type == "slow" and .frame >= $first and .frame <= $last))
    + map(select(.type == "episode" and (.first_frame + .frames - 1 | . >= $first and . < $last)));
  {slow: ($replayed | map(select(.type == "slow")) | length),
   difference: (first_difference($live | verdicts; $replayed | verdicts) // null)};
