lib_sources += files(
  'arithmetic.cpp',
  'batch.cpp',
  'execution.cpp',
  'graph.cpp',
  'node_key.cpp',
  'relations.cpp',
  'simplify.cpp',
  'validate.cpp',
)

# Every primitive for fourteen types: little optimisation keeps this quick to build. Signed integers wrap.
element_kernels = static_library(
  'element_kernels',
  'integer_types.cpp',
  'software_types.cpp',
  cpp_args: lib_args + ['-fwrapv'],
  include_directories: lib_includes,
  override_options: ['optimization=1'],
  pic: true,
)
