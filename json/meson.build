# An implicit and an explicit manifest of one name: older loaders find only the second through VK_INSTANCE_LAYERS, and
# all load the layer once when both are asked for.
switches = {
  'explicit': '',
  'implicit': ',\n        "enable_environment": { "CULPRIT": "1" },\n        "disable_environment": { "DISABLE_CULPRIT": "1" }',
}
library_folder = get_option('prefix') / get_option('libdir') / 'culprit'
word_bits = cc.sizeof('void *') * 8
layers = {host_machine.cpu_family(): {
  'bits': word_bits,
  'built': layer.full_path(),
  'installed': library_folder / 'libVkLayer_culprit.so',
}}
if is_variable('layer32')
  layers += {'x86': {'bits': 32, 'built': layer32[0].full_path(), 'installed': library_folder / '32' / 'libVkLayer_culprit.so'}}
endif

# Remove the manifests of an earlier configuration, which may name a layer that is no longer built.
run_command('rm', '-rf', meson.project_build_root() / 'share' / 'vulkan', check: true)

foreach family, library : layers
  manifest_name = 'culprit.@0@.json'.format(family)
  foreach kind, kind_switches : switches
    folder = 'vulkan' / kind + '_layer.d'
    foreach place : ['built', 'installed']
      manifest = configure_file(input: 'layer.json.in', output: '.'.join([kind, place, family, 'json']), configuration: {
        'NAME': library['bits'] == 32 ? 'VK_LAYER_CULPRIT_overlay_32' : 'VK_LAYER_CULPRIT_overlay',
        'BITS': library['bits'],
        'LIBRARY': library[place].replace('\\', '\\\\').replace('"', '\\"'),
        'SWITCHES': kind_switches,
      })
      if place == 'installed'
        install_data(manifest, rename: manifest_name, install_dir: get_option('datadir') / folder)
      else
        # The build folder is laid out like a prefix, so that it can be used without installing.
        run_command('install', '-Dm644', manifest, meson.project_build_root() / 'share' / folder / manifest_name, check: true)
      endif
    endforeach
  endforeach
endforeach
