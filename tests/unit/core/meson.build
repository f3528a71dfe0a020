foreach name : [
  'ab', 'analysis', 'census_tracker', 'compare', 'cpu_zones', 'follow', 'gpu_clock', 'gpu_zones', 'histogram', 'idle',
  'intervals', 'pending', 'placed_samples', 'places', 'play', 'recent', 'sensor_signs', 'stack_names', 'stats',
  'totals', 'transfers', 'usual',
]
  unit_tests += {name: [files(name + '.c'), [core, libm]]}
endforeach

causes_page = '-DCAUSES_PAGE="@0@"'.format(meson.project_source_root() / 'docs/causes.md')
unit_tests += {'causes': [files('causes.c'), [core, declare_dependency(compile_args: causes_page)]]}
