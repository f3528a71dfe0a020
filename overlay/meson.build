overlay = declare_dependency(
  link_with: static_library('overlay',
    'figure.c', 'graph.c', 'held.c', 'hud.c', 'layout.c', 'layout_fps.c', 'layout_full.c', 'layout_line.c',
    'page.c', 'paint.c', 'readings.c', 'rows.c', 'scene.c',
    'section_counters.c', 'section_figures.c', 'section_readings.c', 'section_slow.c', 'section_time.c', 'section_zones.c',
    dependencies: [config, core, fonts]),
  dependencies: [config, core, fonts])
