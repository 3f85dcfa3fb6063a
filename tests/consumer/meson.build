build_as_consumer = find_program('check.sh')

test(
  'own_flags',
  build_as_consumer,
  args: [include_dir, libtenon, files('own_flags.cpp'), '-O3', '-march=native', '-ffp-contract=fast'],
  suite: 'consumer',
  timeout: 300,
)

test(
  'header_only',
  build_as_consumer,
  args: [include_dir, 'none', files('header_only.cpp'), '-fno-exceptions', '-fno-rtti'],
  suite: 'consumer',
  timeout: 300,
)

test('headers', find_program('headers.sh'), args: include_dir, suite: 'consumer', timeout: 600)

foreach route : ['installed', 'git', 'dist']
  test(route, find_program('routes.sh'), args: [meson.project_build_root(), route], suite: 'consumer', timeout: 1200)
endforeach

# Not built: it gives the linters a compile command for each file.
static_library('consumers', 'header_only.cpp', 'own_flags.cpp', 'project/graph.cpp', 'project/main.cpp', dependencies: tenon_dep, build_by_default: false)
