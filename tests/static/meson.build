static_library('static_checks', 'shapes.cpp', dependencies: tenon_dep, override_options: test_options)
