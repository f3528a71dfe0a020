# libxcb is loaded when it is first wanted, so the build takes only headers.
xcb_headers = dependency('xcb-xinput').partial_dependency(compile_args: true, includes: true)

os_sources = files(
  'blocked.c',
  'control.c',
  'crash.c',
  'crash_locate.c',
  'descriptors.c',
  'driver_threads.c',
  'inventory.c',
  'probe.c',
  'proc_text.c',
  'process.c',
  'stops.c',
  'tasks.c',
  'watch.c',
  'x11_keyboard.c',
  'x11_keys.c',
)

os = declare_dependency(
  link_with: static_library('os', os_sources, dependencies: [core, xcb_headers]),
  dependencies: [core, libdl])

subdir('unwind')
