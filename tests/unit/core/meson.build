foreach name : [
  'ab', 'analysis', 'compare', 'cpu_zones', 'gpu_clock', 'gpu_zones', 'histogram', 'idle_meter', 'intervals',
  'leak_tracker', 'pending', 'phases', 'recent', 'sample_store', 'scenes', 'sensor_signs', 'stack_names', 'stats',
  'totals', 'transfers', 'usual', 'window_choice',
]
  unit_tests += {name: [files(name + '.c'), [core, libm]]}
endforeach

causes_page = '-DCAUSES_PAGE="@0@"'.format(meson.project_source_root() / 'docs/causes.md')
unit_tests += {'causes': [files('causes.c'), [core, declare_dependency(compile_args: causes_page)]]}
