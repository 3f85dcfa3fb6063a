lib_sources += files(
  'bound.cpp',
  'custom.cpp',
  'discrete.cpp',
  'dyn.cpp',
)
