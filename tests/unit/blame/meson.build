unit_tests += {
  'blame': [files('blame.c', 'stage.c'), core],
  'lookalikes': [files('lookalikes.c', 'stage.c'), core],
}
