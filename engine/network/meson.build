engine_sources += files('hub.c')
