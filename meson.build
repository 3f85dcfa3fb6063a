project(
  'tenon',
  'cpp',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=custom', 'optimization=2', 'debug=false', 'warning_level=3'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')

public_includes = include_directories('include')
public_dependencies = [dependency('boost'), dependency('threads')]
cpp.has_header('range/v3/view/facade.hpp', required: true)

subdir('lib')

tenon_dep = declare_dependency(include_directories: public_includes, link_with: libtenon, dependencies: public_dependencies)
meson.override_dependency('tenon', tenon_dep)
meson.override_find_program('tenon', tenon_program)
install_subdir('include/tenon', install_dir: get_option('includedir'))

if not meson.is_subproject() and get_option('developer')
  subdir('examples')
  subdir('tests')
endif
