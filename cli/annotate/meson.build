annotate_sources = files('annotation.c', 'arrows.c', 'cost.c', 'disassembly.c', 'lines.c', 'listing.c', 'notes.c',
  'sheet.c', 'source.c', 'timings.c', 'view.c', 'view_assembly.c')
capstone = dependency('capstone', include_type: 'system')
