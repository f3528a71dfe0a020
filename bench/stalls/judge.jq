# Compares one run's own record ($record) with Culprit's events ($events), and gives one object for the run.

def slow_limit: [1.5 * ., . + 6] | max;
def length_ms: .end - .start;
def rounded: . * 10 | round / 10;

[$record[] | select(.type == "present") | .at] as $presents
| ($record[] | select(.type == "end")) as $ending
| [$events[] | select(.type == "slow")] as $slow

# How many presents came before this time.
| def presents_before: . as $time | $presents | bsearch($time) | if . < 0 then -1 - . else . end;

  # Frame N by the game's own clock. The first frames have too few frames before them, so their usual time includes
  # later frames.
  def frame:
    . as $n
    | ([($presents[$n - 2] - 2000 | presents_before), 1] | max) as $first
    | ([range($first; [$n - 1, 16] | max) | $presents[.] - $presents[. - 1]] | sort) as $recent
    | {number: $n, ms: ($presents[$n - 1] - $presents[$n - 2]), usual_ms: $recent[$recent | length / 2 | floor],
       quick_ms: $recent[$recent | length / 4 | floor]};

  # The longest frame that the stall overlaps.
  def frame_of_stall:
    [range(.acts[0].start | presents_before + 1; .acts[-1].end | presents_before + 2)]
    | max_by($presents[. - 1] - $presents[. - 2]) | frame;

  # A translation layer presents later than the game does, and may add or drop a present.
  def event_for($frame):
    (if $ending.translated then 6 else 0 end) as $reach
    | [$slow[] | select(.frame - $frame.number | fabs <= $reach)] | max_by(.ms);

  # The time within a planted stall that went to something other than the planted cause.
  def stolen_ms:
    if .kind == "preempted" then length_ms - .queued_ms else .queued_ms // 0 end;

  def judge:
    frame_of_stall as $frame
    | (.acts | sort_by(-length_ms)) as [$act, $lesser]
    | event_for($frame) as $event
    | ($frame.ms - $frame.usual_ms) as $excess
    | (.acts | map(length_ms) | add) as $planted
    | ((.acts | map(stolen_ms) | add) + ([$excess - $planted, 0] | max)) as $machine
    | {
        kind: $act.kind, variant: $act.variant, lesser: $lesser.kind, file: $act.file, place, late, thread,
        planted_ms: ($planted | rounded), machine_ms: ($machine | rounded),
        frame: ($frame | map_values(rounded)), event: $event,
        named: ($event.cause // "none"),
        # The game's median and Culprit's cover slightly different frames, so a frame right at the limit proves nothing.
        verdict: (
          if $frame.ms < 1.05 * ($frame.usual_ms | slow_limit) then "not slow"
          elif $machine > $excess / 2 then "machine"
          elif $lesser and ($act | length_ms - stolen_ms) < 2 * ($lesser | length_ms) then "even pair"
          elif $event == null then "unreported"
          elif $event.cause == $act.kind then "right"
          elif $event.cause == "unattributed" then "unattributed"
          else "wrong" end)
      };

  {
    scenario: $scenario,
    group: ($scenario | split("/")[0]),
    stalls: [$record[] | select(.type == "stall") | judge + {scenario: $scenario}],
    census: [$record[] | select(.type == "census")],
    fps: ($presents[$presents | length / 4 | floor:] | 1000 * (length - 1) / (.[-1] - .[0])),
    interruptions: $ending.interruptions
  }
  + if $ending.translated then {} else {
      reported: ($slow | length),
      # Slow frames that the game's own clock does not show. Among uneven frames the median is uncertain, so they are
      # compared with the lower quartile.
      phantoms: [$slow[] | (.frame | frame) as $frame | select($frame.ms < 0.95 * ($frame.quick_ms | slow_limit))
        | {scenario: $scenario, frame: ($frame | map_values(rounded)), event: del(.work)}]
    } end
