project('culprit', 'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCULPRIT_VERSION="@0@"'.format(meson.project_version()),
  # The layer lives in other programs: nothing of ours may be visible to them, and unused code is dropped.
  '-fvisibility=hidden', '-ffunction-sections', '-fdata-sections',
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wvla'),
  language: 'c')

if host_machine.cpu_family() == 'x86'
  add_project_arguments(
    # The x87's longer numbers would round differently from the command's, and games change its precision.
    '-msse2', '-mfpmath=sse',
    # Windows programs and old Linux ones keep their stacks aligned to four bytes only.
    '-mstackrealign', cc.get_supported_arguments('-mincoming-stack-boundary=2'),
    '-D_TIME_BITS=64', '-Wno-psabi',
    language: 'c')
endif

root = include_directories('.')
libm = cc.find_library('m')
threads = dependency('threads')
libdl = cc.find_library('dl', required: false)

subdir('base')
subdir('config')
subdir('core')
subdir('fonts')
subdir('overlay')
subdir('counters')
subdir('os')
subdir('recording')
subdir('session')
subdir('layer')
subdir('layer32')
subdir('json')
if get_option('layer_only')
  subdir_done()
endif
subdir('cli')
subdir('packaging')

if get_option('tests').allowed()
  subdir('tests')
endif
subdir('bench')
