names = ['crown', 'ibp', 'proof', 'prove', 'soundness']
libraries = [declare_dependency(compile_args: '-DTENON_STORED="@0@"'.format(meson.current_source_dir() / 'stored'), dependencies: dependency('gmpxx'))]
