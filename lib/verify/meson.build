lib_sources += files(
  'box.cpp',
  'enclosure.cpp',
  'ibp.cpp',
  'robustness.cpp',
  'rows.cpp',
  'sums.cpp',
)
