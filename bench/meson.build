executable('draws', 'draws.c', dependencies: vulkan)

if is_variable('game_kit')
  subdir('stalls')
endif
