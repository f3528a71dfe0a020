config_fixture = declare_dependency(dependencies: config,
  link_with: static_library('config_fixture', 'fixture.c', dependencies: [cmocka, config]))

unit_tests += {
  'config_exclusion': [files('exclusion.c'), config],
  'config_load': [files('load.c'), config_fixture],
  'config_reload': [files('reload.c'), config_fixture],
  'config_sides': [files('sides.c'), config_fixture],
  'config_value': [files('value.c'), config_fixture],
}
