engine_sources += files()

subdir('export')
