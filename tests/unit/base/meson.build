unit_tests += {
  'ring': [files('ring.c'), base],
  'text': [files('text.c'), base],
}
