profile_sources = files('elf_search.c', 'extents.c', 'filter.c', 'findings.c', 'folded.c', 'function_search.c', 'locks.c',
  'memory.c', 'profile.c', 'scopes.c', 'selection.c', 'sites.c', 'sums.c', 'symbols.c', 'tally.c')
profile_libraries = [demangle, dependency('libdw'), dependency('libelf'), dependency('zlib')]
