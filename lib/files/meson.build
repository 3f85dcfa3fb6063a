lib_sources += files(
  'bytes.cpp',
  'elements.cpp',
  'idx.cpp',
  'safetensors.cpp',
)
