# The build takes only headers. The last two libraries are loaded when they are first wanted.
keyboard_headers = []
foreach name : ['xcb-xinput', 'wayland-client', 'xkbcommon']
  keyboard_headers += dependency(name).partial_dependency(compile_args: true, includes: true)
endforeach

os_sources = files(
  'blocked.c',
  'blocked_stack.c',
  'control.c',
  'crash.c',
  'crash_locate.c',
  'descriptors.c',
  'driver_threads.c',
  'inventory.c',
  'maps.c',
  'placement/affinities.c',
  'placement/choice.c',
  'placement/topology.c',
  'probe.c',
  'proc_text.c',
  'process.c',
  'sampler.c',
  'sampler/perf.c',
  'sampler/perf_counters.c',
  'sampler/perf_ring.c',
  'sampler/roster.c',
  'sensors/amdgpu.c',
  'sensors/amdgpu_metrics.c',
  'sensors/battery.c',
  'sensors/cpu_chip.c',
  'sensors/cpu_load.c',
  'sensors/fdinfo.c',
  'sensors/files.c',
  'sensors/gpu.c',
  'sensors/intel.c',
  'sensors/memory.c',
  'sensors/nvml.c',
  'sensors/probe.c',
  'sensors/reader.c',
  'sensors/source.c',
  'stops.c',
  'tasks.c',
  'transfers.c',
  'watch.c',
  'wayland_keys.c',
  'wayland_libraries.c',
  'wayland_seats.c',
  'x11_connection.c',
  'x11_keyboard.c',
  'x11_keys.c',
)

os = declare_dependency(
  link_with: static_library('os', os_sources, dependencies: [core, keyboard_headers]),
  dependencies: [core, libdl])

subdir('unwind')
