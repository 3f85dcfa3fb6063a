executable('demo', 'demo.cpp', dependencies: tenon_dep)

# The lessons are built unoptimised, which is quicker in all, since the library does the heavy work.
lesson_options = ['optimization=0']
flags = static_library('flags', 'flags.cpp', dependencies: [tenon_dep, dependency('CLI11'), dependency('libcrypto')], override_options: lesson_options)

lessons = {}
foreach name : ['tensors', 'autograd', 'quickstart', 'csv_regression', 'cnn', 'resnet', 'transformer', 'streaming_gru', 'burgers', 'controller', 'residual']
  lessons += {
    name: executable(
      name,
      name + '.cpp',
      cpp_args: '-DTENON_EXAMPLES="@0@"'.format(meson.current_source_dir()),
      dependencies: tenon_dep,
      link_with: flags,
      override_options: lesson_options,
    ),
  }
endforeach

foreach name : ['tensors', 'autograd', 'quickstart', 'csv_regression', 'controller', 'residual']
  test(name, lessons[name], suite: 'examples')
endforeach
foreach name : ['transformer', 'streaming_gru', 'burgers']
  test(name, lessons[name], args: ['--steps', '20'], suite: 'examples')
endforeach
