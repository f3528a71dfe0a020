unit_tests += {
  'demangle': [files('demangle.c'), demangle],
  'ring': [files('ring.c'), base],
  'text': [files('text.c'), base],
}
