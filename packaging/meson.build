# Everything here is made from the command's own help and from the options' page, which a test holds to their table.
awk = find_program('awk')
options_page = files('../docs/options.md')
datadir = get_option('datadir')

custom_target(output: 'culprit.ini.5', input: ['roff.awk', 'options_manual.awk', options_page], capture: true,
  command: [awk, '-v', 'version=' + meson.project_version(), '-f', '@INPUT0@', '-f', '@INPUT1@', '@INPUT2@'],
  install: true, install_dir: get_option('mandir') / 'man5')

if meson.can_run_host_binaries()
  help = custom_target(output: 'help.txt', command: [find_program('all-help'), culprit], capture: true)
  # What is made: the scripts that make it, and where it goes.
  foreach name, how : {
    'culprit.1': [['roff.awk', 'command_manual.awk'], get_option('mandir') / 'man1'],
    'culprit': [['values.awk', 'bash.awk'], datadir / 'bash-completion/completions'],
    '_culprit': [['values.awk', 'zsh.awk'], datadir / 'zsh/site-functions'],
    'culprit.fish': [['values.awk', 'fish.awk'], datadir / 'fish/vendor_completions.d'],
  }
    custom_target('made_' + name, output: name, input: ['help.awk', how[0], help, options_page], capture: true,
      command: [awk, '-v', 'version=' + meson.project_version(), '-f', '@INPUT0@', '-f', '@INPUT1@', '-f', '@INPUT2@',
        '@INPUT3@', '@INPUT4@'],
      install: true, install_dir: how[1])
  endforeach
endif

# What the layer and the command hold of other people's work: its name, and a file that it came from.
linked_in = ['The HUD\'s font', builtin_font, 'The names of keys', x11_headers / 'keysymdef.h',
  'Vulkan\'s headers', vulkan.get_variable(pkgconfig: 'includedir') / 'vulkan/vulkan_core.h',
  'The names of Vulkan\'s values', enum_helper, 'Wayland\'s headers', 'wayland-client-protocol.h',
  'stb_truetype and stb_image_write', 'stb/stb_truetype.h', 'inih', 'libinih.a', 'The demanglers of libiberty', 'libiberty.a']
custom_target(output: 'NOTICES', command: [find_program('notices'), linked_in], capture: true,
  env: {'CC': ' '.join(cc.cmd_array())},
  install: true, install_dir: datadir / 'doc/culprit')
