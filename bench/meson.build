subdir('stalls')
