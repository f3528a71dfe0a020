subdir('annotate')
subdir('doctor')
subdir('html')
subdir('profile')

# The pages take the causes' colours from the overlay.
exports = declare_dependency(
  link_with: static_library('exports', 'course.c', 'html.c', 'redact.c', 'trace.c', 'trace/lanes.c', 'trace/output.c',
    html_sources, profile_sources, annotate_sources,
    dependencies: [overlay, recording_reader, profile_libraries, capstone]))

# The commands that need no Vulkan. The fuzzers call them too.
commands = declare_dependency(
  link_with: static_library('commands',
    'advice.c', 'command.c', 'command_annotate.c', 'command_compare.c', 'command_ctl.c', 'command_list.c',
    'command_report.c', 'comparison.c', 'comparison_text.c', 'csv.c', 'digest.c', 'digest_losses.c', 'digest_words.c',
    'ending.c', 'figures.c', 'gpu_stutters.c', 'last_moments.c', 'output.c', 'page.c', 'report_course.c',
    'report_episodes.c', 'report_frames.c', 'report_gpu.c', 'report_json.c', 'report_locks.c', 'report_profile.c',
    'report_run.c', 'report_sensors.c', 'report_stacks.c', 'report_text.c', 'report_trials.c', 'report_zone.c',
    'report_zones.c', 'shell.c', 'subject.c', 'zone_rows.c', 'zone_search.c',
    annotate_view_sources,
    dependencies: [config, os, exports, recording_reader]),
  dependencies: [config, os, exports, recording_reader])

culprit = executable('culprit', doctor_sources,
  'child.c', 'command_config.c', 'command_counters.c', 'command_run.c', 'environment.c', 'main.c',
  dependencies: [commands, counters, vulkan],
  # Where the tarball puts the libraries that it carries.
  install_rpath: '$ORIGIN/../lib/culprit/command',
  install: true)
