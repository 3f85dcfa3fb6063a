# It is skipped in a build without MPI.
test(
  'ranks',
  find_program('env'),
  args: mpi.found() ? [
    'python3', '-B', files('ranks_test.py'), tenon_program,
    executable('train', 'train.cpp', dependencies: tenon_dep, override_options: test_options),
  ] : ['sh', '-c', 'exit 77'],
  env: {'ASAN_OPTIONS': 'detect_leaks=0'},  # Open MPI leaks, from modules that it has unloaded
  suite: 'backend',
  timeout: 300,
  is_parallel: false,
)
