lib_sources += files(
  'batches.cpp',
  'dataset.cpp',
  'fields.cpp',
  'image_folder.cpp',
  'loaders.cpp',
  'sampling.cpp',
  'tokens.cpp',
)
