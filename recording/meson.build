# The writing side is part of the layer, so it needs nothing but libc.
cc.has_header('stb/stb_image_write.h', required: true)
recording = declare_dependency(
  link_with: static_library('recording', 'capture_files.c', 'emit.c', 'encode.c', 'encode_gpu.c',
    'encode_sensors.c', 'encode_work.c', 'flight.c',
    'folder.c', 'frames_csv.c', 'journal.c', 'machine.c', 'narrate.c', 'narrate_gpu.c', 'narrate_tables.c',
    'notify.c', 'outfile.c', 'png.c', 'prune.c', 'recording.c', 'samples_write.c', 'words.c', 'words_gpu.c', 'writer_events.c',
    'trials.c', 'writer_mishaps.c', 'writer_totals.c',
    c_args: '-D_FILE_OFFSET_BITS=64',
    dependencies: core),
  dependencies: core)

if get_option('layer_only')
  subdir_done()
endif

jansson = dependency('jansson')
libcsv = cc.find_library('csv', has_headers: 'csv.h')
recording_reader = declare_dependency(
  link_with: static_library('recording_reader', 'catalog.c', 'decode.c', 'numeral.c', 'reader.c', 'recovery.c',
    'samples_fields.c', 'samples_read.c', 'series.c',
    'series_columns.c', 'series_judge.c', 'series_log.c', 'series_sensors.c', 'table.c',
    dependencies: [recording, jansson, libcsv]),
  dependencies: [recording, jansson, libcsv])
