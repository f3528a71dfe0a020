doctor_sources = files('check_layer.c', 'check_machine.c', 'check_options.c', 'check_sensors.c', 'command_doctor.c',
  'manifests.c', 'trial.c', 'trial_child.c', 'verdict.c')
