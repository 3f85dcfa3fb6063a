lib_sources += files(
  'check.cpp',
  'digest.cpp',
  'generate.cpp',
  'json.cpp',
)
