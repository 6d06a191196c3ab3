engine_sources += files('assigning.c', 'costs.c', 'linker.c', 'mending.c', 'spot.c', 'verdicts.c')
