# Some releases of this header compile only as C++. The functions that we want are plain C in all, so they are cut out.
enum_helper = vulkan.get_variable(pkgconfig: 'includedir') / 'vulkan/vk_enum_string_helper.h'
assert(import('fs').is_file(enum_helper),
  enum_helper + ' is missing: install the headers of Vulkan-Utility-Libraries or of the validation layers')
enum_names = custom_target(input: enum_helper, output: 'enum_names.inc', capture: true,
  command: ['sed', '-nE', '/^static inline .* string_Vk(Result|Format|ColorSpaceKHR)[(]/,/^}/p', '@INPUT@'])

chain_sizes = custom_target(output: 'chain_sizes.inc', capture: true,
  input: ['chain_sizes.awk', vulkan.get_variable(pkgconfig: 'includedir') / 'vulkan/vulkan_core.h'],
  command: [find_program('awk'), '-f', '@INPUT@'])

glslang = find_program('glslangValidator')
spirv = generator(glslang,
  output: '@PLAINNAME@.inc',
  arguments: ['--quiet', '-V', '-x', '-o', '@OUTPUT@', '@INPUT@'])

blend_shaders = []
foreach variant : ['copy', 'rgba8', 'rgb10_a2', 'rgba16f']
  blend_shaders += custom_target(input: 'hud/blend.comp', output: 'blend_' + variant + '.inc',
    command: [glslang, '--quiet', '-V', '-x', variant == 'copy' ? [] : ['-DIMAGE_FORMAT=' + variant], '-o', '@OUTPUT@',
              '@INPUT@'])
endforeach

layer_sources = files(
  'hooks/device_caps.c',
  '../session/admission.c',
  '../session/analyzer/analyzer.c',
  '../session/intake/api.c',
  '../session/intake/api_notes.c',
  '../session/intake/api_sizes.c',
  'cmdbuf/buffer.c',
  'timing/copier.c',
  'cmdbuf/counted.c',
  'cmdbuf/counts.c',
  'timing/batch_fences.c',
  'cmdbuf/recorders.c',
  'timing/resets.c',
  'timing/step_log.c',
  'timing/step_reader.c',
  'timing/query_allocator.c',
  'cmdbuf/texels.c',
  'cmdbuf/cmdbuf_markers.c',
  'cmdbuf/uploads.c',
  'cmdbuf/zone_hooks.c',
  'cmdbuf/cmdbuf_zones.c',
  '../session/intake/calls.c',
  'swapchain/capture.c',
  'swapchain/capture_copy.c',
  'swapchain/capture_pixels.c',
  '../session/writer/leak_check.c',
  'swapchain/colour_space.c',
  '../session/workers/control_worker.c',
  'timing/counter_plan.c',
  '../session/writer/png_worker.c',
  'hooks/device.c',
  'hooks/device_request.c',
  'dispatch.c',
  'swapchain/display.c',
  'entry.c',
  '../session/analyzer/frame_log.c',
  '../session/analyzer/gather.c',
  'gpu_objects.c',
  'timing/gpu_timer.c',
  'handle_map.c',
  'handle_notes.c',
  'hud/blend.c',
  'hud/hud_queue_state.c',
  'hud/hud_encode.c',
  'hud/pipeline.c',
  'hud/hud_texture.c',
  'hud/surface.c',
  '../session/imports.c',
  'hooks/instance.c',
  'swapchain/pre_present_submit.c',
  '../session/workers/keys.c',
  'swapchain/limiter.c',
  'hooks/object_counts.c',
  'hooks/object_names.c',
  'swapchain/orientation.c',
  '../session/workers/painter.c',
  'cmdbuf/pass_names.c',
  'cmdbuf/pass_objects.c',
  '../session/intake/pipeline_names.c',
  'hooks/pipelines.c',
  'swapchain/pixel_layout.c',
  '../session/analyzer/affinity_keeper.c',
  'swapchain/present.c',
  'swapchain/present_chain.c',
  'swapchain/present_mode.c',
  '../session/intake/presents.c',
  '../session/workers/profiler.c',
  'swapchain/swapchain_access.c',
  'hooks/resources.c',
  '../session/analyzer/sample_feed.c',
  '../session/writer/writer.c',
  '../session/workers/sensor_worker.c',
  '../session/session.c',
  '../session/settings.c',
  '../session/oom_report.c',
  'hooks/submits.c',
  '../session/analyzer/summaries.c',
  'swapchain/swapchains.c',
  '../session/analyzer/ab_trials.c',
  'hooks/waits.c',
)

install_headers('../include/culprit.h')

# See shortage.c.
watched_allocations = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'strdup', 'realpath', 'fopen64', 'opendir', 'fdopendir',
                'mmap64', 'pthread_key_create', 'pthread_setspecific']
  watched_allocations += '-Wl,--wrap=' + name
endforeach

exports = files('exports.map')
layer = shared_module('VkLayer_culprit', layer_sources, chain_sizes, enum_names,
  spirv.process('hud/quad.vert', 'hud/quad.frag'), blend_shaders,
  dependencies: [base, config, core, counters, os, overlay, recording, unwind, vulkan_headers],
  # The loader unloads a layer with the last instance, and our threads outlive that.
  link_args: ['-Wl,-z,nodelete', '-Wl,--gc-sections',
              # imports.c cannot rebind a call that is relocated in the code itself.
              '-Wl,-z,text',
              # culprit.h finds the loaded layer by this name.
              '-Wl,-soname,libVkLayer_culprit.so',
              '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'] + watched_allocations +
             (get_option('b_sanitize') == 'none' ? ['-Wl,--no-undefined'] : []),
  link_depends: exports,
  install: true,
  install_dir: get_option('libdir') / 'culprit')
