base = declare_dependency(
  link_with: static_library('base', 'log.c', 'ring.c', 'text.c', 'thread.c', include_directories: root),
  include_directories: root,
  dependencies: [libm, threads])
