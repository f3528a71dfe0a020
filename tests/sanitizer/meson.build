shared_module('keep_loaded', 'keep_loaded.c')
executable('misuse', 'misuse.c', dependencies: [game_kit, libdl])
