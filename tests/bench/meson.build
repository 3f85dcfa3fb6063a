executable('train_step', 'train_step.cpp', dependencies: tenon_dep, build_by_default: false)
