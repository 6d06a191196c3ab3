subdir('cli')

executable('levelbrush-cli', 'levelbrush-cli.c',
  link_with: commands,
  dependencies: engine_dep,
  install: true,
)
