test_support = static_library(
  'test_support',
  'checks.cpp',
  'exact.cpp',
  'executions.cpp',
  'graphs.cpp',
  'main.cpp',
  cpp_args: test_args,
  include_directories: test_includes,
  dependencies: test_libraries,
  override_options: test_options,
)
