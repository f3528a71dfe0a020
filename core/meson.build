core_sources = files(
  'analysis.c',
  'blame.c',
  'cause.c',
  'census.c',
  'detail.c',
  'follow.c',
  'gpu_clock.c',
  'habits.c',
  'histogram.c',
  'history.c',
  'intervals.c',
  'marks.c',
  'mix.c',
  'patterns.c',
  'pending.c',
  'recent.c',
  'stats.c',
  'suspects.c',
  'threads.c',
  'timeline.c',
  'totals.c',
  'usual.c',
  'work.c',
)

core = declare_dependency(
  link_with: static_library('core', core_sources, dependencies: base),
  dependencies: base)
