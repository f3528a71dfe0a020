datadir = get_option('datadir')
option_docs = files('../docs/options.md', '../config/culprit.ini')

# For each man page: its section, its Markdown, its summary, and the page that it refers to.
manuals = {'culprit.ini': ['5', option_docs[0], 'the options of the Culprit overlay', 'culprit (1)']}

if meson.can_run_host_binaries()
  # These two files are checked in, so that people can read them. A test compares them with the table of options.
  run_target('option-docs', command: ['sh', '-c', 'cp "$0" "$2" && cp "$1" "$3"',
    custom_target(output: 'options.md', command: [generate, 'options', option_docs[0]], capture: true,
      build_by_default: true),
    custom_target(output: 'culprit.ini', command: [generate, 'example'], capture: true, build_by_default: true),
    option_docs])

  markdown = custom_target(output: 'command.md', command: [generate, 'manual', files('culprit.1.md')], capture: true)
  manuals += {'culprit': ['1', markdown, 'find out why a game stutters', 'culprit.ini (5)']}

  foreach shell, place : {
    'bash': ['bash-completion/completions', 'culprit'],
    'zsh': ['zsh/site-functions', '_culprit'],
    'fish': ['fish/vendor_completions.d', 'culprit.fish'],
  }
    custom_target(shell, output: place[1], command: [generate, 'completions', files('culprit.' + shell)], capture: true,
      install: true, install_dir: datadir / place[0])
  endforeach
endif

foreach name, page : manuals
  custom_target(output: name + '.' + page[0], input: ['manual.awk', page[1]], capture: true,
    command: [find_program('awk'), '-v', 'title=' + name + ' ' + page[0], '-v', 'summary=' + page[2],
      '-v', 'see_also=' + page[3], '-v', 'version=' + meson.project_version(), '-f', '@INPUT@'],
    install: true, install_dir: get_option('mandir') / 'man' + page[0])
endforeach

# The third-party work inside the layer and the command: each one's name, and a file that it came from.
linked_in = ['The HUD\'s font', builtin_font, 'The names of keys', x11_headers / 'keysymdef.h',
  'Vulkan\'s headers', vulkan.get_variable(pkgconfig: 'includedir') / 'vulkan/vulkan_core.h',
  'The names of Vulkan\'s values', enum_helper, 'Wayland\'s headers', 'wayland-client-protocol.h',
  'stb_truetype and stb_image_write', 'stb/stb_truetype.h', 'inih', 'libinih.a', 'The demanglers of libiberty', 'libiberty.a']
custom_target(output: 'NOTICES', command: [find_program('notices'), linked_in], capture: true,
  env: {'CC': ' '.join(cc.cmd_array())},
  install: true, install_dir: datadir / 'doc/culprit')
