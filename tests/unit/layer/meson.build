# The layer exports nothing to link against, so each test takes the objects that it tests.
unit_tests += {
  'api': [files('api.c'), core, layer.extract_objects('api.c', 'api_notes.c', 'api_sizes.c')],
  'buffers': [files('buffers.c'), [base, vulkan_headers],
    layer.extract_objects('buffers/buffer.c', 'buffers/counted.c', 'buffers/counts.c', 'buffers/recorders.c',
      'buffers/texels.c', 'buffers/uploads.c', 'handle_map.c', 'handle_notes.c')],
  'capture_pixels': [files('capture_pixels.c'), [base, libm, vulkan_headers],
    layer.extract_objects('capture_pixels.c', 'colour_space.c', 'orientation.c', 'pixel_layout.c')],
  'device_request': [files('device_request.c'), [base, vulkan_headers, declare_dependency(sources: chain_sizes)],
    layer.extract_objects('device_request.c')],
  'display': [files('display.c'), [base, vulkan_headers], layer.extract_objects('display.c', 'handle_map.c')],
  'encode': [files('encode.c'), [base, libm], layer.extract_objects('hud/encode.c')],
  'handle_map': [files('handle_map.c'), base, layer.extract_objects('handle_map.c')],
  'handle_notes': [files('handle_notes.c'), base, layer.extract_objects('handle_notes.c')],
  'object_counts': [files('object_counts.c'), [core, vulkan_headers],
    layer.extract_objects('calls.c', 'handle_map.c', 'handle_notes.c', 'object_counts.c', 'pipeline_names.c',
      'pass_objects.c', 'pipelines.c', 'resources.c', 'waits.c')],
  'pass_names': [files('pass_names.c'), [core, vulkan_headers],
    layer.extract_objects('dispatch.c', 'pass_names.c', 'pass_objects.c')],
  'present_chain': [files('present_chain.c'), [base, vulkan_headers], layer.extract_objects('present_chain.c')],
  'present_mode': [files('present_mode.c'), [base, vulkan_headers],
    layer.extract_objects('handle_map.c', 'present_mode.c')],
  'presents': [files('presents.c'), base, layer.extract_objects('presents.c')],
  'uploads': [files('uploads.c'), [base, vulkan_headers],
    layer.extract_objects('buffers/texels.c', 'buffers/uploads.c', 'handle_map.c', 'handle_notes.c')],
  'waits': [files('waits.c'), [core, vulkan_headers],
    layer.extract_objects('calls.c', 'display.c', 'handle_map.c', 'handle_notes.c', 'waits.c')],
}

if host_machine.cpu_family() == 'x86_64'
  test('layer_compiles_for_32_bits', find_program('compiles_for_32_bits.sh'), args: meson.project_build_root(),
    suite: 'unit', timeout: 120)
endif
