# Only the headers: a layer never links the loader.
vulkan = dependency('vulkan')
vulkan_headers = vulkan.partial_dependency(compile_args: true, includes: true)

counters = declare_dependency(
  link_with: static_library('counters', 'catalogue.c', 'choice.c', 'counter_passes.c',
    dependencies: [base, config, core, vulkan_headers]),
  dependencies: [base, config, core, vulkan_headers])
