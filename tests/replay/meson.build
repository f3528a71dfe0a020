recapture = executable('recapture', 'recapture.c', dependencies: recording_reader)

foreach name : ['verdicts', 'captures', 'files']
  test('replay_' + name, find_program(name + '.sh'), args: [culprit, recapture], suite: 'replay', timeout: 120)
endforeach
