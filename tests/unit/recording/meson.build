unit_tests += {
  'recording_events': [files('fixture.c', 'events.c'), recording_reader],
  'recording_frames': [files('fixture.c', 'frames.c'), recording_reader],
  'recording_prune': [files('fixture.c', 'prune.c'), recording_reader],
  'recording_read': [files('fixture.c', 'read.c'), recording_reader],
  'recording_samples': [files('fixture.c', 'samples.c'), recording_reader],
  'recording_write': [files('fixture.c', 'write.c'), recording_reader],
  'recording_zones': [files('fixture.c', 'zones.c'), recording_reader],
}
