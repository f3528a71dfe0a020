unit_tests += {
  'array': [files('array.c'), base],
  'demangle': [files('demangle.c'), demangle],
  'hash': [files('hash.c'), base],
  'ring': [files('ring.c'), base],
  'text': [files('text.c'), base],
}
