# The writing side is part of the layer, so it needs nothing but libc.
recording = declare_dependency(
  link_with: static_library('recording', 'emit.c', 'encode.c', 'flight.c', 'folder.c', 'narrate.c', 'outfile.c',
    'recording.c', 'words.c',
    c_args: '-D_FILE_OFFSET_BITS=64',
    dependencies: core),
  dependencies: core)

jansson = dependency('jansson')
recording_reader = declare_dependency(
  link_with: static_library('recording_reader', 'catalog.c', 'decode.c', 'reader.c', dependencies: [recording, jansson]),
  dependencies: [recording, jansson])
