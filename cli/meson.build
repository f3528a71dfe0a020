culprit = executable('culprit',
  'advice.c', 'child.c', 'command.c', 'command_config.c', 'command_list.c', 'command_report.c', 'command_run.c',
  'digest.c', 'environment.c', 'main.c', 'page.c', 'report_json.c', 'report_run.c', 'report_text.c',
  dependencies: [config, recording_reader],
  install: true)
