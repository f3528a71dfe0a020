subdir('nvml')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
endif

game_vulkan = dependency('vulkan', required: get_option('tests'))
game_xcb = dependency('xcb', required: get_option('tests'))
if game_vulkan.found() and game_xcb.found()
  subdir('game')
  subdir('mock')
  subdir('layer')
  subdir('stress')
  subdir('sanitizer')
endif

subdir('cli')
subdir('replay')
subdir('fuzz')
