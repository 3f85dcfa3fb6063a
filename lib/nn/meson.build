lib_sources += files(
  'state.cpp',
  'summary.cpp',
  'weights.cpp',
)
