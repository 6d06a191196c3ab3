# One GLib test program for each test-NAME.c; pytest finds and runs them.
unit_tests = [
  'analysis',
  'atomic-file',
  'brush',
  'colors',
  'auto',
  'compute',
  'dicom-series',
  'drlse',
  'fields',
  'folder-notes',
  'hand-tools',
  'stream',
  'controller',
  'core',
  'document',
  'evolution',
  'placement',
  'recipe',
  'slide',
  'summary',
  'tracks',
  'workspace',
]

foreach name : unit_tests
  executable('test-' + name, 'test-' + name + '.c', dependencies: engine_dep)
endforeach
