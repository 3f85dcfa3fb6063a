lib_sources += files(
  'checkpoint.cpp',
  'engine.cpp',
  'evaluator.cpp',
  'fit.cpp',
  'lbfgs.cpp',
  'line_search.cpp',
  'optimizers.cpp',
  'progress.cpp',
  'schedules.cpp',
  'step_graph.cpp',
  'stepper.cpp',
  'watch.cpp',
)
