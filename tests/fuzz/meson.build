# Only ./dev fuzz builds it, with clang.
executable(
  'readers',
  'readers.cpp',
  '../support/checks.cpp',
  cpp_args: '-DDOCTEST_CONFIG_DISABLE',
  include_directories: test_includes,
  dependencies: test_libraries,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
