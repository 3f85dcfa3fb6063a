lib_sources += files(
  'transform.cpp',
)
