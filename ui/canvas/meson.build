# What needs only a current OpenGL context is a library of its own, so that it is tested headless.
epoxy_dep = dependency('epoxy')
canvas_gl = static_library('canvas-gl',
  'gl/clipmap.c',
  'gl/contrast.c',
  'gl/downsample.c',
  'gl/map-textures.c',
  'gl/picture-layer.c',
  'gl/program.c',
  'gl/renderer.c',
  'gl/shared-textures.c',
  'gl/slide-layers.c',
  'gl/surface-renderer.c',
  'gl/swatches.c',
  'gl/tint-layer.c',
  'gl/viewport.c',
  gnome.compile_resources('shaders', 'shaders/shaders.gresource.xml',
    source_dir: 'shaders',
    c_name: 'lb_shaders',
  ),
  dependencies: [engine_dep.partial_dependency(compile_args: true, includes: true, sources: true), epoxy_dep],
)
canvas_gl_dep = declare_dependency(
  link_whole: canvas_gl,
  include_directories: include_directories('..'),
  dependencies: epoxy_dep,
)

# These know no GTK either.
canvas_model_sources = files('backdrop.c', 'drag.c', 'scene-drawing.c', 'scene.c', 'view-settings.c')

ui_sources += canvas_model_sources + files(
  'canvas.c',
  'guide-drawing.c',
  'mesher.c',
  'mosaic.c',
  'overlay.c',
  'overview-map.c',
  'pane.c',
  'readout.c',
  'scale-bar.c',
  'slice-view-guides.c',
  'slice-view-hover.c',
  'slice-view-keys.c',
  'slice-view-pointer.c',
  'slice-view-polygon.c',
  'slice-view-rulers.c',
  'slice-view-slide.c',
  'slice-view.c',
  'surface-view.c',
  'trails.c',
  'viewer-area.c',
  'viewer-navigation.c',
  'viewer.c',
)
