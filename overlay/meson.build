overlay = declare_dependency(
  link_with: static_library('overlay',
    'figure.c', 'graph.c', 'hud.c', 'layout.c', 'layout_fps.c', 'layout_full.c', 'paint.c', 'palette.c', 'scene.c',
    dependencies: [core, fonts]),
  dependencies: [core, fonts])
