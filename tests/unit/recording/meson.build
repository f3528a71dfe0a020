unit_tests += {
  'recording_read': [files('fixture.c', 'read.c'), recording_reader],
  'recording_write': [files('fixture.c', 'write.c'), recording_reader],
}
