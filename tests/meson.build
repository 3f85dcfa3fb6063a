fs = import('fs')
include_dir = meson.project_source_root() / 'include'
shared_dir = meson.project_source_root() / '..' / 'shared'

# Tests are built unoptimised, which is quicker in all, since the library does the heavy work.
test_options = ['optimization=0']
test_args = ['-ffp-contract=off', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']
test_includes = [lib_includes, include_directories('.')]
cpp.has_header('doctest/doctest.h', required: true)  # Debian gives it no pkg-config file
test_libraries = [tenon_dep, dependency('mpfr'), dependency('zlib')]

subdir('support')

# Each folder sets `names`, and NAME_test.cpp becomes a program. It may add `libraries`.
test_programs = {}
foreach folder : ['shape', 'scalar', 'tensor', 'files', 'ops', 'ir', 'backend', 'autograd', 'nn', 'verify', 'cert', 'data', 'train', 'exchange']
  names = []
  libraries = []
  subdir(folder)
  foreach name : names
    program = executable(
      folder + '_' + name,
      folder / name + '_test.cpp',
      cpp_args: test_args,
      include_directories: test_includes,
      dependencies: test_libraries + libraries,
      link_with: test_support,
      override_options: test_options,
    )
    test_programs += {folder + '_' + name: program}
    test(name, program, suite: folder, env: {'TENON_SHARED': shared_dir}, timeout: 300)
  endforeach
endforeach

# It is skipped unless python3 has ONNX Runtime; ./dev test supplies one that has.
test(
  'runtime',
  find_program('env'),
  args: ['python3', '-B', files('exchange/runtime_test.py'), tenon_program, test_programs['exchange_onnx']],
  suite: 'exchange',
  env: {'TENON_SHARED': shared_dir},
  timeout: 300,
)

test(
  'verify',
  find_program('env'),
  args: ['python3', '-B', files('exchange/verify_test.py'), tenon_program],
  suite: 'exchange',
  env: {'TENON_SHARED': shared_dir},
  timeout: 300,
)

test(
  'limits',
  find_program('env'),
  args: ['python3', '-B', files('exchange/limits_test.py'), tenon_program, get_option('b_sanitize') == 'none' ? 'capped' : 'uncapped'],
  suite: 'exchange',
  timeout: 300,
)

# For AArch64 and for ThreadSanitizer: two tests with only the part of the library that they use.
foreach name, folder : {'plan': 'backend', 'threads': 'nn'}
  executable(
    'alone_' + name,
    folder / name + '_test.cpp',
    cpp_args: test_args,
    include_directories: test_includes,
    dependencies: public_dependencies + lib_dependencies,
    objects: [libtenon.extract_objects(model_sources), test_support.extract_objects('checks.cpp', 'graphs.cpp', 'main.cpp')],
    link_with: simd_libraries + element_kernels,
    override_options: test_options,
    build_by_default: false,
  )
endforeach

# The programs that fix the public spelling, unchanged, where they are at hand.
foreach name : ['quickstart', 'tensors', 'autograd', 'certificates', 'verify']
  source = shared_dir / 'api' / name + '.cpp'
  if fs.exists(source)
    program = executable('api_' + name, source, dependencies: test_libraries, override_options: test_options + ['werror=false'], cpp_args: '-w')
    test(name, program, suite: 'api', timeout: 300)
  else
    test(name, find_program('sh'), args: ['-c', 'exit 77'], suite: 'api')
  endif
endforeach

if fs.exists(shared_dir / 'api' / 'speed.cpp')
  executable('api_speed', shared_dir / 'api' / 'speed.cpp', dependencies: tenon_dep, cpp_args: '-w', build_by_default: false)
endif

subdir('ranks')
subdir('static')
subdir('compile_fail')
subdir('consumer')
subdir('docs')
subdir('firmware')
subdir('fuzz')
subdir('bench')
