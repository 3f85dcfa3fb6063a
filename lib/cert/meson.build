lib_sources += files(
  'check.cpp',
  'compare.cpp',
  'digest.cpp',
  'generate.cpp',
  'json.cpp',
  'registry.cpp',
  'replay.cpp',
  'sources.cpp',
  'summary.cpp',
)
