executable('train_step', 'train_step.cpp', dependencies: tenon_dep, build_by_default: false)
executable('sweep', 'sweep.cpp', dependencies: tenon_dep, include_directories: test_includes, build_by_default: false)
executable('certificates', 'certificates.cpp', dependencies: tenon_dep, build_by_default: false)
executable('certified', 'certified.cpp', dependencies: tenon_dep, build_by_default: false)
foreach name : ['deep_model', 'eager', 'inference', 'layers', 'loading', 'peak']
  executable(name, name + '.cpp', dependencies: tenon_dep, build_by_default: false)
endforeach
executable('ranks', 'ranks.cpp', dependencies: tenon_dep, build_by_default: false)
