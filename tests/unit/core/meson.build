foreach name : [
  'ab', 'analysis', 'census_tracker', 'compare', 'cpu_zones', 'follow', 'gpu_clock', 'gpu_zones', 'histogram', 'idle',
  'intervals', 'pacer', 'pending', 'placed_samples', 'places', 'play', 'recent', 'sensor_signs', 'stack_names', 'stats',
  'totals', 'usual',
]
  unit_tests += {name: [files(name + '.c'), [core, libm]]}
endforeach
