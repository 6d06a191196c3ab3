# One GLib test program for each test-NAME.c; pytest finds and runs them.
unit_tests = [
  'analysis',
  'atomic-file',
  'colors',
  'compute',
  'fields',
  'stream',
  'core',
  'evolution',
  'recipe',
]

foreach name : unit_tests
  executable('test-' + name, 'test-' + name + '.c', dependencies: engine_dep)
endforeach
