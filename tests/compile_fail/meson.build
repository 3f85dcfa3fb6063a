cases = [
  'addition',
  'dataset_counts',
  'dataset_targets',
  'einsum',
  'layers',
  'loss',
  'matmul',
  'rearrange',
  'reduction',
  'short_literal',
  'short_row',
]

twins = []
foreach name : cases
  twins += name + '.cpp'
  test(name, find_program('check.sh'), args: [include_dir, files(name + '.cpp')], suite: 'compile_fail', timeout: 120)
endforeach
static_library('twins', twins, dependencies: tenon_dep, override_options: test_options)
