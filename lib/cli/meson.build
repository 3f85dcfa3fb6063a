tenon_program = executable(
  'tenon',
  'main.cpp',
  'instances.cpp',
  'network.cpp',
  'property.cpp',
  'results.cpp',
  'verdict.cpp',
  cpp_args: '-DTENON_VERSION="@0@"'.format(meson.project_version()),
  include_directories: lib_includes,
  dependencies: public_dependencies + [dependency('CLI11'), dependency('fmt'), dependency('nlohmann_json')],
  link_with: libtenon,
  override_options: ['optimization=1'],  # the library does the work
  install: true,
  install_rpath: '$ORIGIN' / relative['TO_LIB'],
)
