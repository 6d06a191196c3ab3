# Only tests/fuzz/run builds these, with clang.
fuzzer = {
  'include_directories': engine_includes,
  'link_whole': engine,
  'link_args': '-fsanitize=fuzzer',
  'build_by_default': false,
}

executable('fuzz-engine', 'fuzz.c', dependencies: engine_deps, kwargs: fuzzer)
foreach name, module : reader_modules
  executable('fuzz-' + name, 'fuzz.c', module_frame, module[0],
    c_args: '-DFUZZ_MODULE=lb_format_' + name,
    dependencies: [engine_deps, module[1]],
    kwargs: fuzzer,
  )
endforeach
