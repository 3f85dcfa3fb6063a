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
model_sources = lib_sources
subdir('verify')
subdir('cert')
subdir('data')
subdir('train')
subdir('exchange')

# One copy of the SIMD sources for each instruction set; backend/cpu/dispatch.cpp picks one at run time.
highway = dependency('libhwy')
lib_dependencies += highway
simd_targets = {'portable': ['-DHWY_COMPILE_ONLY_SCALAR']}
if host_machine.cpu_family() == 'x86_64'
  x86 = ['-DHWY_COMPILE_ONLY_STATIC', '-maes', '-mpclmul', '-mtune=generic']
  simd_targets += {'avx2': x86 + ['-march=haswell'], 'avx512': x86 + ['-march=skylake-avx512']}
elif host_machine.cpu_family() == 'aarch64'
  # Highway declares its NEON functions with +crypto. The kernels use no such instruction.
  simd_targets += {'neon': ['-DHWY_COMPILE_ONLY_STATIC', '-march=armv8-a+crypto']}
endif

simd_libraries = []
foreach name, flags : simd_targets
  simd_libraries += static_library(
    'tenon_' + name,
    simd_sources,
    cpp_args: lib_args + flags + ['-DTENON_TARGET=' + name, '-DTENON_TARGET_NAME="@0@"'.format(name)],
    include_directories: lib_includes,
    dependencies: highway,
    override_options: ['optimization=2'],  # so that no shared inline function is emitted with these flags
    gnu_symbol_visibility: 'hidden',
  )
endforeach

libtenon = library(
  'tenon',
  lib_sources,
  cpp_args: lib_args,
  include_directories: lib_includes,
  dependencies: public_dependencies + lib_dependencies,
  link_whole: simd_libraries + element_kernels + team,
  # The library calls its own copies of inline functions, whatever flags its users compile theirs with.
  link_args: cpp.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  version: meson.project_version(),
  install: true,
)

# An installation can be moved, so its parts find each other by relative paths.
prefix = get_option('prefix')
relative = {}
foreach name, ends : {'TO_INCLUDE': ['libdir', 'includedir'], 'TO_BIN': ['libdir', 'bindir'], 'TO_LIB': ['bindir', 'libdir']}
  path = run_command('realpath', '-ms', '--relative-to', prefix / get_option(ends[0]), prefix / get_option(ends[1]), check: true)
  relative += {name: path.stdout().strip()}
endforeach

subdir('cli')

import('pkgconfig').generate(libtenon, description: 'Neural networks with compile-time shapes and checked bounds')
if get_option('default_library') != 'static'
  foreach name : ['tenonConfig.cmake', 'tenonConfigVersion.cmake']
    configure_file(
      input: name + '.in',
      output: name,
      format: 'cmake@',
      configuration: relative + {'VERSION': meson.project_version()},
      install_dir: get_option('libdir') / 'cmake' / 'tenon',
    )
  endforeach
endif
