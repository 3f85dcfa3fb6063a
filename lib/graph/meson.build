lib_sources += files(
  'program.cpp',
  'value.cpp',
)
