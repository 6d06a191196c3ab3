engine_sources += files(
  'cache.c',
  'configuration.c',
  'decoder.c',
  'encoder.c',
  'encoding.c',
  'fetch.c',
  'hub.c',
  'layers.c',
  'loader.c',
  'memory-attention.c',
  'memory-bank.c',
  'memory-encoder.c',
  'network.c',
  'pass.c',
  'prompt-encoder.c',
  'safetensors.c',
  'two-way.c',
  'weights.c',
)

engine_deps += [
  dependency('json-glib-1.0'),
  dependency('libxxhash'),
  # Opened only to download, since loading it and its thirty libraries would slow every start.
  dependency('libcurl').partial_dependency(compile_args: true, includes: true),
]
