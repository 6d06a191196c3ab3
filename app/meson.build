subdir('cli')

executable('levelbrush-cli', 'levelbrush-cli.c',
  link_with: commands,
  dependencies: engine_dep,
  install: true,
)
if get_option('window')
  executable('levelbrush', 'levelbrush.c', schemas,
    dependencies: [ui_dep, engine_dep],
    install: true,
  )
endif
