unit_tests += {
  'counters_choice': [files('choice.c'), counters],
  'counter_passes': [files('counter_passes.c'), counters],
}
