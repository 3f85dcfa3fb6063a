lib_sources += files(
  'arithmetic.cpp',
  'batch.cpp',
  'graph.cpp',
  'interpreter.cpp',
  'simplify.cpp',
  'validate.cpp',
)
