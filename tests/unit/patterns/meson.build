unit_tests += {'patterns': [files('patterns.c'), core]}
