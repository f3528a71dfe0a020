# The writing side is part of the layer, so it needs nothing but libc.
recording = declare_dependency(
  link_with: static_library('recording', 'emit.c', 'encode.c', 'folder.c', 'narrate.c', 'recording.c', 'words.c',
    dependencies: core),
  dependencies: core)

jansson = dependency('jansson')
recording_reader = declare_dependency(
  link_with: static_library('recording_reader', 'catalog.c', 'decode.c', 'reader.c', dependencies: [recording, jansson]),
  dependencies: [recording, jansson])
