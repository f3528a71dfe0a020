# An implicit and an explicit manifest of one name: older loaders find only the second through VK_INSTANCE_LAYERS, and
# all load the layer once when both are asked for.
layer_name = cc.sizeof('void *') == 4 ? 'VK_LAYER_CULPRIT_overlay_32' : 'VK_LAYER_CULPRIT_overlay'
manifest_name = 'culprit.@0@.json'.format(cc.sizeof('void *') == 4 and host_machine.cpu_family() == 'x86_64' ? 'x86' : host_machine.cpu_family())
switches = {
  'explicit': '',
  'implicit': ',\n        "enable_environment": { "CULPRIT": "1" },\n        "disable_environment": { "DISABLE_CULPRIT": "1" }',
}
libraries = {
  'built': layer.full_path(),
  'installed': get_option('prefix') / get_option('libdir') / 'culprit' / 'libVkLayer_culprit.so',
}

foreach kind, kind_switches : switches
  folder = 'vulkan' / kind + '_layer.d'
  foreach place, library : libraries
    manifest = configure_file(input: 'layer.json.in', output: '@0@.@1@.json'.format(kind, place), configuration: {
      'NAME': layer_name,
      'LIBRARY': library.replace('\\', '\\\\').replace('"', '\\"'),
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
