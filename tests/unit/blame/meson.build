unit_tests += {'blame': [files('blame.c', 'stage.c'), core]}
