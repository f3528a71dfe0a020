unit_tests += {
  'process': [files('process.c'), os],
  'x11_keyboard': [files('x11_keyboard.c'), os],
}
