# Only tests/fuzz/run builds these, with clang.
fuzzer = {
  'include_directories': engine_includes,
  'link_whole': engine,
  'link_args': '-fsanitize=fuzzer',
  'build_by_default': false,
}

executable('fuzz-engine', 'fuzz.c', dependencies: engine_deps, kwargs: fuzzer)
foreach name, helper : reader_helpers
  if name == 'objects'
    continue
  endif
  executable('fuzz-' + name, 'fuzz.c', helper_main, helper[0],
    c_args: '-DFUZZ_MODULE=lb_format_' + name,
    dependencies: [engine_deps, helper[1]],
    kwargs: fuzzer,
  )
endforeach

subdir('objects')
