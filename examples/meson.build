executable('demo', 'demo.cpp', dependencies: tenon_dep)
