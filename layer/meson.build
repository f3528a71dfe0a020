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
  'abilities.c',
  'admission.c',
  'analyst.c',
  'api.c',
  'api_notes.c',
  'api_sizes.c',
  'buffers/buffer.c',
  'buffers/copier.c',
  'buffers/counted.c',
  'buffers/counts.c',
  'buffers/receipts.c',
  'buffers/recorders.c',
  'buffers/resets.c',
  'buffers/step_log.c',
  'buffers/step_reader.c',
  'buffers/stock.c',
  'buffers/texels.c',
  'buffers/trail.c',
  'buffers/uploads.c',
  'buffers/zone_hooks.c',
  'buffers/zones.c',
  'calls.c',
  'capture.c',
  'capture_copy.c',
  'capture_pixels.c',
  'census_taker.c',
  'colour_space.c',
  'commands.c',
  'counter_plan.c',
  'darkroom.c',
  'device.c',
  'device_request.c',
  'dispatch.c',
  'display.c',
  'entry.c',
  'frame_log.c',
  'gather.c',
  'gpu_objects.c',
  'gpu_timer.c',
  'handle_map.c',
  'handle_notes.c',
  'hud/blend.c',
  'hud/easel.c',
  'hud/encode.c',
  'hud/pipeline.c',
  'hud/sheet.c',
  'hud/surface.c',
  'imports.c',
  'instance.c',
  'interlude.c',
  'keys.c',
  'limiter.c',
  'object_counts.c',
  'object_names.c',
  'orientation.c',
  'painter.c',
  'pass_names.c',
  'pass_objects.c',
  'pipeline_names.c',
  'pipelines.c',
  'pixel_layout.c',
  'placer.c',
  'present.c',
  'present_chain.c',
  'present_mode.c',
  'presents.c',
  'profiler.c',
  'reach.c',
  'resources.c',
  'sample_feed.c',
  'scribe.c',
  'sensor_feed.c',
  'session.c',
  'settings.c',
  'shortage.c',
  'submits.c',
  'summaries.c',
  'swapchains.c',
  'trials.c',
  'waits.c',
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
