core = declare_dependency(
  link_with: static_library('core', 'cause.c', 'patterns.c', 'work.c', dependencies: base),
  dependencies: base)
