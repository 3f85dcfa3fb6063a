lib_sources += files(
  'box.cpp',
  'enclosure.cpp',
  'ibp.cpp',
  'robustness.cpp',
  'sums.cpp',
)
