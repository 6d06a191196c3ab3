executable('time-filters', 'time-filters.c', dependencies: engine_dep)
