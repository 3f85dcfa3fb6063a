names = ['allocation', 'plan']

test('simd_symbols', find_program('simd_symbols.sh'), args: simd_libraries, suite: 'backend')
