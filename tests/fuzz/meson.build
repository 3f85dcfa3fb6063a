# Only ./dev fuzz builds it, with clang.
executable(
  'readers',
  'readers.cpp',
  include_directories: test_includes,
  dependencies: test_libraries,
  objects: test_support.extract_objects('checks.cpp'),
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
