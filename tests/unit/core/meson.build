foreach name : ['ab', 'analysis', 'census_tracker', 'compare', 'follow', 'gpu_clock', 'histogram', 'intervals', 'pacer', 'pending', 'places', 'recent', 'sensor_signs', 'stacks', 'stats', 'totals', 'usual', 'zones']
  unit_tests += {name: [files(name + '.c'), [core, libm]]}
endforeach
