project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'debug=false'])

executable('consumer', 'main.cpp', 'graph.cpp', dependencies: dependency('tenon', fallback: 'tenon'))
