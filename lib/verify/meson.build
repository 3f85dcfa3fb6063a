lib_dependencies += dependency('gmpxx')
lib_sources += files(
  'box.cpp',
  'crown.cpp',
  'enclosure.cpp',
  'formula.cpp',
  'ibp.cpp',
  'linear/draft.cpp',
  'linear/jacobians.cpp',
  'linear/lowering.cpp',
  'linear/patterns.cpp',
  'linear/planes.cpp',
  'linear/relaxed.cpp',
  'linear/stages.cpp',
  'linear/survey.cpp',
  'linear/sweeper.cpp',
  'property.cpp',
  'robustness.cpp',
  'rows.cpp',
  'sums.cpp',
)
simd_sources += files('linear/sweep.cpp')
