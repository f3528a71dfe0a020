unit_tests += {
  'control': [files('control.c'), os],
  'crash': [files('crash.c'), os],
  'inventory': [files('inventory.c'), os],
  'probe': [files('probe.c'), os],
  'proc_text': [files('proc_text.c'), os],
  'process': [files('process.c'), os],
  'x11_keyboard': [files('x11_keyboard.c'), os],
}
