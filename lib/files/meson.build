lib_sources += files(
  'bytes.cpp',
  'csv.cpp',
  'csv_numbers.cpp',
  'csv_rows.cpp',
  'elements.cpp',
  'idx.cpp',
  'image.cpp',
  'json.cpp',
  'markup.cpp',
  'npy.cpp',
  'safetensors.cpp',
  'text.cpp',
)
lib_dependencies += [dependency('stb'), cpp.find_library('csv', has_headers: 'csv.h')]
