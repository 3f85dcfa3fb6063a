lib_sources += files(
  'cpu/arena.cpp',
  'cpu/axes.cpp',
  'cpu/compounds.cpp',
  'cpu/copies.cpp',
  'cpu/direct_conv.cpp',
  'cpu/dispatch.cpp',
  'cpu/eager.cpp',
  'cpu/fusion.cpp',
  'cpu/index_steps.cpp',
  'cpu/move_step.cpp',
  'cpu/pass.cpp',
  'cpu/plain_steps.cpp',
  'cpu/planner.cpp',
  'cpu/pool.cpp',
  'cpu/prepare.cpp',
  'cpu/product_step.cpp',
  'cpu/reduce_step.cpp',
  'cpu/reductions.cpp',
  'cpu/runner.cpp',
  'cpu/spatial.cpp',
  'cpu/stages.cpp',
  'cpu/unfolding_conv.cpp',
  'cpu/waves.cpp',
  'executable.cpp',
  'profile.cpp',
  'shared_plan.cpp',
)
simd_sources = files('cpu/simd/functions.cpp', 'cpu/simd/target.cpp')

mpi = dependency('mpi', language: 'cpp', include_type: 'system', required: get_option('mpi'))
team = static_library(
  'tenon_team',
  'team.cpp',
  cpp_args: mpi.found() ? ['-DTENON_MPI', '-DOMPI_SKIP_MPICXX'] : [],
  include_directories: lib_includes,
  dependencies: [mpi, dependency('fmt')],
)
