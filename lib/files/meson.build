lib_sources += files(
  'bytes.cpp',
  'idx.cpp',
)
