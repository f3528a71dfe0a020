annotate_sources = files('annotation.c', 'cost.c', 'disassembly.c', 'lines.c', 'listing.c', 'notes.c', 'source_file.c',
  'timings.c')
annotate_view_sources = files('arrows.c', 'rows.c', 'view.c', 'view_assembly.c')
capstone = dependency('capstone', include_type: 'system')
