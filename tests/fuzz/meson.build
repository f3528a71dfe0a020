# Only tests/stress/fuzz.sh builds the fuzzers, with clang and the sanitizers, in a folder of its own. There are two
# programs because some symbols of the layer and of the command have the same name.
fuzz_driver = static_library('fuzz_driver', 'checks.c', 'driver.c', 'files.c', 'mutate_json.c',
  dependencies: [base, jansson], build_by_default: false)
fuzzers = {
  'layer': [['control_request.c', 'font.c', 'image.c', 'options.c', 'proc.c', 'sysfs.c', 'text.c', 'x11.c'],
    [config, fonts, recording, unwind]],
  'command': [['annotation.c', 'command.c', 'control_reply.c', 'observations.c', 'recordings.c', '../replay/scripted.c'], commands],
}
foreach name, fuzzer : fuzzers
  executable('fuzz_' + name, name + '_targets.c', fuzzer[0], dependencies: [fuzzer[1], jansson], link_whole: fuzz_driver,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=open64,--wrap=fopen64,--wrap=stat64'], build_by_default: false)
endforeach
executable('fuzz_seeds', 'seeds.c', dependencies: recording, build_by_default: false)
