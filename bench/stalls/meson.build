executable('stalls',
  'acts.c', 'crowd.c', 'files.c', 'footprint.c', 'link.c', 'main.c', 'options.c', 'plan.c', 'rivals.c',
  'support.c', 'workers.c',
  dependencies: game_kit)

shared_module('glx_preload', 'glx_preload.c', 'guest.c', include_directories: root, dependencies: libdl)

mingw = find_program('x86_64-w64-mingw32-gcc', required: false)
if mingw.found()
  custom_target('d3d11-game',
    input: ['d3d11_game.c', 'd3d11_window.c', 'guest.c'],
    output: 'd3d11-game.exe',
    depend_files: ['d3d11_window.h', 'guest.h'],
    command: [mingw, '-O2', '-Wall', '-I', meson.project_source_root(), '@INPUT@', '-o', '@OUTPUT@', '-ld3d11', '-ldxguid'],
    build_by_default: true)
endif

test('blame', find_program('test.sh'), args: meson.project_build_root(), suite: 'layer', is_parallel: false, timeout: 240)
