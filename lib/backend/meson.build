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
simd_sources = files('cpu/simd/target.cpp')
