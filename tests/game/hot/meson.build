# Built as a released game is, whatever the build type.
hot_arguments = ['-O2', '-g', '-fomit-frame-pointer']

executable('hot-game', 'code.c', 'hazards.c', 'main.c', 'signals.c', 'stalls.c', 'work.c',
  c_args: hot_arguments,
  dependencies: [game_kit, libdl])

foreach plugin : ['first_plugin', 'other_plugin']
  shared_module(plugin, 'plugin.c',
    c_args: [hot_arguments, '-DPLUGIN_WORK=@0@_work'.format(plugin)],
    include_directories: root)
endforeach
