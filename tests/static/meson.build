static_library('static_checks', 'patterns.cpp', 'shapes.cpp', dependencies: tenon_dep, override_options: test_options)
