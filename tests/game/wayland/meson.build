wayland_scanner = find_program('wayland-scanner', required: get_option('tests'))
wayland_protocols = dependency('wayland-protocols', required: get_option('tests'))
if not wayland_scanner.found() or not wayland_protocols.found()
  subdir_done()
endif

xdg_shell = []
foreach kind, file : {'client-header': 'xdg-shell.h', 'private-code': 'xdg-shell.c'}
  xdg_shell += custom_target(output: file,
    input: wayland_protocols.get_variable(pkgconfig: 'pkgdatadir') / 'stable/xdg-shell/xdg-shell.xml',
    command: [wayland_scanner, kind, '@INPUT@', '@OUTPUT@'])
endforeach

executable('wayland-game', 'desktop.c', 'main.c', xdg_shell, dependencies: [game_kit, dependency('wayland-client')])
