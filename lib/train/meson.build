lib_sources += files(
  'fit.cpp',
  'optimizers.cpp',
  'progress.cpp',
)
