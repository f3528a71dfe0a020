mock = shared_module('mock',
  'layer.c', 'memory.c', 'queue_lock.c', 'screen.c', 'support.c', 'surface.c', 'swapchain.c',
  include_directories: root,
  # A hook has Vulkan's parameters, whether it needs them or not.
  c_args: '-Wno-unused-parameter',
  dependencies: [game_vulkan.partial_dependency(compile_args: true), threads])
configure_file(input: 'mock.json.in', output: 'mock.json', configuration: {'library': mock.full_path()})
