faults = shared_library('faults', 'allocations.c', 'calls.c', 'sites.c', '../../layer/thin.c',
  '../../layer/keep_preloads.c',
  include_directories: root,
  # After a tail call, the C library's own calls would pass for Culprit's. Without frame pointers, LeakSanitizer
  # could not tell whose an allocation is.
  c_args: ['-Wno-unused-parameter', '-fno-optimize-sibling-calls', '-fno-omit-frame-pointer'],
  dependencies: [game_vulkan.partial_dependency(compile_args: true), libdl, threads])
configure_file(input: '../../layer/thin.json.in', output: 'faults.json',
  configuration: {'name': 'faults', 'library': faults.full_path(), 'description': 'Makes calls of the layer above fail'})
executable('faults-game', 'game.c', 'retries.c', link_with: faults, dependencies: [game_kit, libdl])
