recapture = executable('recapture', 'recapture.c', dependencies: recording_reader)
