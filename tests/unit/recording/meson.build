recording_fixture = declare_dependency(dependencies: recording_reader,
  link_with: static_library('recording_fixture', 'fixture.c', dependencies: [cmocka, recording_reader]))

unit_tests += {
  'recording_events': [files('events.c'), recording_fixture],
  'recording_frames': [files('frames.c'), recording_fixture],
  'recording_observations': [files('observations.c', '../../replay/scripted.c'), recording_fixture],
  'recording_prune': [files('prune.c'), recording_fixture],
  'recording_read': [files('read.c'), recording_fixture],
  'recording_recovery': [files('recovery.c'), recording_fixture],
  'recording_samples': [files('samples.c'), recording_fixture],
  'recording_write': [files('write.c'), recording_fixture],
  'recording_zones': [files('zones.c'), recording_fixture],
}
