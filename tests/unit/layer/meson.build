# The layer exports nothing to link against, so each test is compiled with the file that it tests.
unit_tests += {
  'api': [files('api.c', '../../../layer/api.c', '../../../layer/api_notes.c', '../../../layer/api_sizes.c'), core],
  'buffers': [files('buffers.c', '../../../layer/buffers/buffer.c', '../../../layer/buffers/counted.c',
    '../../../layer/buffers/counts.c', '../../../layer/buffers/recorders.c', '../../../layer/buffers/texels.c',
    '../../../layer/buffers/uploads.c', '../../../layer/handle_map.c', '../../../layer/handle_notes.c'),
    [base, vulkan_headers]],
  'capture_pixels': [files('capture_pixels.c', '../../../layer/capture_pixels.c',
    '../../../layer/colour_space.c', '../../../layer/orientation.c', '../../../layer/pixel_layout.c'),
    [base, libm, vulkan_headers]],
  'device_request': [files('device_request.c', '../../../layer/device_request.c'),
    [base, vulkan_headers, declare_dependency(sources: chain_sizes)]],
  'encode': [files('encode.c', '../../../layer/hud/encode.c'), [base, libm]],
  'handle_map': [files('handle_map.c', '../../../layer/handle_map.c'), base],
  'handle_notes': [files('handle_notes.c', '../../../layer/handle_notes.c'), base],
  'object_counts': [files('object_counts.c', '../../../layer/calls.c', '../../../layer/handle_map.c',
    '../../../layer/handle_notes.c', '../../../layer/object_counts.c', '../../../layer/pipeline_names.c',
    '../../../layer/pass_objects.c', '../../../layer/pipelines.c', '../../../layer/resources.c', '../../../layer/waits.c'), [core, vulkan_headers]],
  'pass_names': [files('pass_names.c', '../../../layer/dispatch.c', '../../../layer/pass_names.c',
    '../../../layer/pass_objects.c'), [core, vulkan_headers, declare_dependency(sources: enum_names)]],
  'present_mode': [files('present_mode.c', '../../../layer/display.c', '../../../layer/handle_map.c',
    '../../../layer/present_mode.c'), [base, vulkan_headers]],
  'presents': [files('presents.c', '../../../layer/presents.c'), base],
  'uploads': [files('uploads.c', '../../../layer/buffers/texels.c', '../../../layer/buffers/uploads.c',
    '../../../layer/handle_map.c', '../../../layer/handle_notes.c'), [base, vulkan_headers]],
}

if host_machine.cpu_family() == 'x86_64'
  test('layer_compiles_for_32_bits', find_program('compiles_for_32_bits.sh'), args: meson.project_build_root(),
    suite: 'unit', timeout: 120)
endif
