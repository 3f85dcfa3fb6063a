write_cases = executable(
  'write_cases',
  'write_cases.cpp',
  include_directories: test_includes,
  dependencies: test_libraries + dependency('fmt'),
  objects: test_support.extract_objects('graphs.cpp'),
  override_options: test_options,
)
test('firmware', find_program('check.sh'), args: [write_cases, 'host'], suite: 'consumer', timeout: 300)
