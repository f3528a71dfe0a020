# The game exports its own open64 and openat64.
executable('unruly', 'descriptors.c', 'gauges.c', 'main.c', 'processes.c', 'stage.c', 'storms.c', 'surroundings.c',
  '../../layer/keep_preloads.c',
  export_dynamic: true,
  dependencies: [game_kit, libdl])
