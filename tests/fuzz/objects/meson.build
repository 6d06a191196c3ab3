executable('fuzz-objects', 'fuzz-objects.c', helper_main, reader_helpers['objects'][0],
  dependencies: [engine_deps, reader_helpers['objects'][1]],
  kwargs: fuzzer,
)
