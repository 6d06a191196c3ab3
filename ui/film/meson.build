ui_sources += files('lineage-view.c', 'player.c', 'time-bar.c', 'track-pane.c')
