lib_sources += files(
  'binary.cpp',
  'convert.cpp',
  'rational.cpp',
)
