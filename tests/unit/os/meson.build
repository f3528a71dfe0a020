unit_tests += {
  'control': [files('control.c'), os],
  'crash': [files('crash.c'), os],
  'inventory': [files('inventory.c'), os],
  'probe': [files('probe.c'), os],
  'proc_text': [files('proc_text.c'), os],
  'process': [files('process.c'), os],
  'sampler': [files('sampler.c', 'sampler_rig.c'), os],
  'sampler_signals': [files('sampler_signals.c', 'sampler_rig.c'), os],
  'sensors': [files('sensors.c', 'sensors_rig.c'), [os, declare_dependency(link_with: nvml_stub)]],
  'watch': [files('watch.c'), os],
  'x11_keyboard': [files('x11_keyboard.c'), os],
}
