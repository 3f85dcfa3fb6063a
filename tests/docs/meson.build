test('manual', find_program('check.sh'), args: libtenon, suite: 'consumer', timeout: 300)

# Not built: it gives the linters a compile command.
static_library('emit_given', 'emit_given.cpp', dependencies: tenon_dep, build_by_default: false)
