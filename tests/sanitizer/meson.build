shared_module('keep_loaded', 'keep_loaded.c', '../layer/keep_preloads.c', dependencies: libdl)
executable('misuse', 'misuse.c', dependencies: [game_kit, libdl])
