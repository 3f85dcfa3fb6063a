lib_sources += files(
  'bound.cpp',
  'dyn.cpp',
)
