lib_sources += files(
  'cpu/arena.cpp',
  'cpu/conv_step.cpp',
  'cpu/dispatch.cpp',
  'cpu/fusion.cpp',
  'cpu/pass.cpp',
  'cpu/plain_steps.cpp',
  'cpu/planner.cpp',
  'cpu/pool.cpp',
  'cpu/product_step.cpp',
  'cpu/reduce_step.cpp',
  'executable.cpp',
  'profile.cpp',
  'shared_plan.cpp',
)

# One copy of the kernels for each instruction set; cpu/dispatch.cpp picks one at run time.
highway = dependency('libhwy')
lib_dependencies += highway
simd_targets = {'portable': ['-DHWY_COMPILE_ONLY_SCALAR']}
if host_machine.cpu_family() == 'x86_64'
  x86 = ['-DHWY_COMPILE_ONLY_STATIC', '-maes', '-mpclmul', '-mtune=generic']
  simd_targets += {'avx2': x86 + ['-march=haswell'], 'avx512': x86 + ['-march=skylake-avx512']}
elif host_machine.cpu_family() == 'aarch64'
  simd_targets += {'neon': ['-DHWY_COMPILE_ONLY_STATIC', '-march=armv8-a']}
endif

simd_libraries = []
foreach name, flags : simd_targets
  simd_libraries += static_library(
    'tenon_' + name,
    'cpu/simd/target.cpp',
    cpp_args: lib_args + flags + ['-DTENON_TARGET=' + name, '-DTENON_TARGET_NAME="@0@"'.format(name)],
    include_directories: lib_includes,
    dependencies: highway,
    override_options: ['optimization=2'],  # so that no shared inline function is emitted with these flags
    gnu_symbol_visibility: 'hidden',
  )
endforeach
