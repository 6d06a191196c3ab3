ui_sources += files('view-settings.c')
