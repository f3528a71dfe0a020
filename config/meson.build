# By the compiler's own search, since pkg-config would name the 64-bit archive to a 32-bit build.
inih = cc.find_library('inih', static: true, has_headers: 'ini.h')
assert(cc.has_header_symbol('ini.h', 'ini_allow_no_value'), 'inih must have the run-time settings that Debian adds to it')
xproto = dependency('xproto')

x11_headers = xproto.get_variable('includedir') / 'X11'
keysyms = custom_target('keysyms',
  input: ['keysyms.awk', x11_headers / 'keysymdef.h', x11_headers / 'XF86keysym.h'],
  output: 'keysyms.inc',
  command: [find_program('awk'), '-f', '@INPUT@'],
  capture: true)

config = declare_dependency(
  link_with: static_library('config',
    'describe.c', 'exclusion.c', 'fps_limits.c', 'hud_rows.c', 'ini_file.c', 'key_names.c', 'load.c', 'lookup.c',
    'options.c', 'base_dirs.c', 'sides.c', 'switches.c', 'value.c', 'word.c', keysyms,
    dependencies: [base, inih, xproto]),
  # A game may have an inih of its own, with other settings.
  link_args: '-Wl,--exclude-libs,libinih.a',
  dependencies: [base, inih])

install_data('culprit.ini', install_dir: get_option('datadir') / 'doc' / 'culprit')
