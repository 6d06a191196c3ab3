# These run without a display and link no GTK, so they also run on a GPU server.
headless_deps = [canvas_gl_dep, engine_dep]

executable('test-renderer', 'test-renderer.c', 'headless.c', dependencies: headless_deps)
executable('test-drag', 'test-drag.c', 'headless.c', canvas_model_sources, dependencies: headless_deps)
executable('bench-routes', 'bench-routes.c', 'headless.c', dependencies: headless_deps)
executable('test-routes', 'test-routes.c', 'headless.c',
  dependencies: headless_deps,
  link_args: [
    '-Wl,--wrap=lb_device_can_share',
    '-Wl,--wrap=lb_shared_texture_new',
    '-Wl,--wrap=lb_shared_texture_update',
    '-Wl,--wrap=lb_shared_texture_free',
  ],
)
