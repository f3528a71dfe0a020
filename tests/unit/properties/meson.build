unit_tests += {
  'figure_properties': [files('figures.c'), [core, libm]],
  'verdict_properties': [files('verdicts.c', 'game.c'), [core, libm]],
}
