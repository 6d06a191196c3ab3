engine_sources += files(
  'buffer.c',
  'cards.c',
  'cpu/backend.c',
  'cpu/products.c',
  'device.c',
  'launch-list.c',
  'library.c',
  'opencl/backend.c',
  'opencl/driver.c',
  'opencl/products.c',
  'opencl/program.c',
  'queue.c',
  'share.c',
  'stream.c',
)

# Headers only: the drivers and the libraries of products are opened at run time.
foreach header : ['CL/cl.h', 'clblast_c.h', 'dnnl.h']
  cc.has_header(header, required: true)
endforeach

if nvcc.found()
  engine_sources += files('cuda/backend.c', 'cuda/driver.c', 'cuda/graphics.c', 'cuda/products.c')
  toolkit_headers = fs.parent(fs.parent(nvcc.full_path())) / 'include'
  if fs.exists(toolkit_headers / 'cuda.h')
    # Last in the search, so that the toolkit's own OpenCL headers do not shadow the system's.
    engine_deps += declare_dependency(compile_args: '-idirafter' + toolkit_headers)
  endif
endif
