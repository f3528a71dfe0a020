executable('trial', 'trial_main.c', '../cli/doctor/trial.c',
  dependencies: [base, libdl, vulkan_headers],
  build_by_default: false)
# This target exists only to give the linters a compile command for inputs.c.
executable('inputs', 'inputs.c', dependencies: inih, build_by_default: false)

# Meson builds for one machine at a time, so the 32-bit layer is a build of this same project inside this one.
if host_machine.cpu_family() != 'x86_64' or get_option('layer32').disabled()
  assert(not get_option('layer32').enabled(), 'The 32-bit layer is built only beside an x86-64 one')
  subdir_done()
endif

# Not cc.links, whose answer would be remembered after the missing packages had been installed.
if run_command(cc.cmd_array(), '-m32', files('inputs.c'), '-l:libinih.a', '-o', meson.current_build_dir() / 'inputs32',
    check: false).returncode() != 0
  advice = 'The 32-bit layer needs gcc-multilib and libinih-dev:i386 (dpkg --add-architecture i386): see docs/steam.md'
  assert(not get_option('layer32').enabled(), advice)
  message(advice)
  subdir_done()
endif

layer32_options = ['-Dlayer_only=true']
foreach name : ['optimization', 'debug', 'werror', 'b_lto', 'b_ndebug', 'font']
  layer32_options += '-D@0@=@1@'.format(name, get_option(name))
endforeach
# -m32 comes last, since some distributions' flags hold -m64.
foreach name : ['c_args', 'c_link_args']
  layer32_options += '-D@0@=@1@'.format(name, get_option(name) + ['-m32'])
endforeach

layer32 = custom_target('layer32',
  output: ['libVkLayer_culprit.so', 'culprit-trial'],
  command: [find_program('build'), '@OUTDIR@', find_program('meson'), find_program('ninja', 'samu'),
    ' '.join(cc.cmd_array()), layer32_options],
  build_always_stale: true,
  install: true,
  install_dir: get_option('libdir') / 'culprit' / '32',
  install_mode: 'rwxr-xr-x')
