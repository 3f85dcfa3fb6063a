lib_sources += files(
  'dropout.cpp',
  'mode.cpp',
  'objective.cpp',
  'sgd_step.cpp',
  'state.cpp',
  'summary.cpp',
  'weights.cpp',
)
