lib_includes = [public_includes, include_directories('.')]
lib_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-semantic-interposition']
lib_dependencies = [
  dependency('fmt'),
  dependency('gmp'),
  dependency('libcrypto'),
  dependency('mpfr'),
  dependency('nlohmann_json'),
  dependency('zlib'),
]
lib_sources = []

# In the order of the layout: a folder includes only those before it.
subdir('scalar')
subdir('files')
subdir('graph')
subdir('ops')
subdir('ir')
subdir('backend')
subdir('autograd')
subdir('nn')
subdir('verify')
subdir('cert')
subdir('data')
subdir('train')

libtenon = library(
  'tenon',
  lib_sources,
  cpp_args: lib_args,
  include_directories: lib_includes,
  dependencies: public_dependencies + lib_dependencies,
  link_whole: simd_libraries + element_kernels,
  version: meson.project_version(),
  install: true,
)
