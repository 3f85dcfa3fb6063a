executable('sweep', 'sweep.cpp', dependencies: tenon_dep, include_directories: test_includes, build_by_default: false)
foreach name : ['certificates', 'certified', 'deep_model', 'eager', 'growth', 'inference', 'layers', 'loading', 'peak', 'ranks', 'train_step']
  executable(name, name + '.cpp', dependencies: tenon_dep, build_by_default: false)
endforeach
