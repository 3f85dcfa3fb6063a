names = ['layers', 'model', 'threads']
test_args += '-DTENON_LAYERS_GOLDEN="@0@"'.format(meson.project_source_root() / 'tests' / 'golden' / 'layers.safetensors')
