unit_tests += {
  'font': [files('font.c'), fonts],
}
