engine_sources += files()

subdir('filters')
subdir('drlse')
subdir('auto')
