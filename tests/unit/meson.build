# Each folder holds the tests of the source folder of that name, and adds them here as {name: [file, dependencies]}.
unit_tests = {}
subdir('base')
subdir('blame')
subdir('config')
subdir('core')
subdir('counters')
subdir('layer')
subdir('os')
subdir('patterns')
subdir('recording')
subdir('fonts')
subdir('overlay')
subdir('unwind')

foreach name, unit : unit_tests
  test(name, executable('test_' + name, unit[0], dependencies: [cmocka, unit[1]]), suite: 'unit')
endforeach
