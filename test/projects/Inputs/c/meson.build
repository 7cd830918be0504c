project('parts', 'c', default_options: ['optimization=2', 'debug=false'])
add_project_arguments('-freciprocal-math', language: 'c')

tenth = configure_file(input: 'tenth.c.in', output: 'tenth.c', configuration: {'DIVISOR': 10})
seventh = static_library('seventh', 'seventh.c')
third = shared_library('third', 'third.c', version: '1.0')
executable('app', 'main.c', tenth, link_with: [seventh, third])
