unit_tests += {
  'counters_choice': [files('choice.c'), counters],
  'counters_turns': [files('turns.c'), counters],
}
