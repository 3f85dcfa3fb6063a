lib_sources += files(
  'calculus.cpp',
  'paths.cpp',
  'stage.cpp',
  'transform.cpp',
)
