lib_sources += files(
  'batches.cpp',
  'dataset.cpp',
  'loaders.cpp',
)
