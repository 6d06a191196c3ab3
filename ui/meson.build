ui_sources = []

subdir('canvas')
