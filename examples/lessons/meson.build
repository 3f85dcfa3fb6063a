foreach name : ['tensors', 'autograd', 'transformer', 'streaming_gru', 'burgers']
  lessons += {
    name: executable(
      name,
      name + '.cpp',
      include_directories: '..',
      dependencies: tenon_dep,
      link_with: flags,
      override_options: lesson_options,
    ),
  }
endforeach

foreach name : ['tensors', 'autograd']
  test(name, lessons[name], suite: 'examples')
endforeach
foreach name : ['transformer', 'streaming_gru', 'burgers']
  test(name, lessons[name], args: ['--steps', '20'], suite: 'examples')
endforeach
