shared_module('bad_machine', 'bad_machine.c', '../layer/keep_preloads.c',
  dependencies: [libdl, game_xcb.partial_dependency(compile_args: true)])
executable('ask', 'ask.c')
executable('keys_left', 'keys_left.c')
