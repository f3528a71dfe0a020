if is_variable('game_kit')
  subdir('costs')
  subdir('stalls')
endif
