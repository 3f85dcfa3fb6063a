names = ['certified', 'golden', 'run', 'trainer']
test_args += '-DTENON_TRAINING_GOLDEN="@0@"'.format(meson.project_source_root() / 'tests' / 'golden')
