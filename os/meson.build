os_sources = files(
  'process.c',
)

os = declare_dependency(
  link_with: static_library('os', os_sources, dependencies: base),
  dependencies: [base, libdl])
