names = ['allocation', 'plan']

if get_option('b_sanitize') == 'none'  # a sanitizer keeps functions from being inlined
  test('simd_symbols', find_program('simd_symbols.sh'), args: simd_libraries, suite: 'backend')
endif
