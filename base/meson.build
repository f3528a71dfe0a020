base = declare_dependency(
  link_with: static_library('base', 'log.c', 'ring.c', 'text.c', 'thread.c', include_directories: root),
  include_directories: root,
  dependencies: [libm, threads])

demangle = declare_dependency(
  link_with: static_library('demangle', 'demangle.c', dependencies: base),
  link_args: '-Wl,--exclude-libs,libiberty.a',
  dependencies: [base, cc.find_library('iberty', static: true)])
