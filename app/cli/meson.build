commands = static_library('commands',
  files(
    'arguments.c',
    'batch.c',
    'classify.c',
    'commands.c',
    'devices.c',
    'export.c',
    'files.c',
    'filter.c',
    'flags.c',
    'help.c',
    'info.c',
    'main.c',
    'network.c',
    'noise.c',
    'readers.c',
    'results.c',
    'segment.c',
    'terminal.c',
  ),
  dependencies: engine_dep.partial_dependency(compile_args: true, includes: true),
)

manual = executable('manual', 'manual.c', link_with: commands, dependencies: engine_dep)

custom_target(
  output: 'levelbrush-cli.1',
  command: [manual, 'man'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

custom_target(
  output: 'levelbrush-cli',
  command: [manual, 'bash'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
