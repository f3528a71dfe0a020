unit_tests += {
  'config_exclusion': [files('exclusion.c'), config],
  'config_load': [files('fixture.c', 'load.c'), config],
  'config_reload': [files('fixture.c', 'reload.c'), config],
  'config_sides': [files('fixture.c', 'sides.c'), config],
  'config_values': [files('fixture.c', 'values.c'), config],
}

test('option_docs_are_current', generate_option_docs, args: ['check', option_docs], suite: 'unit')
