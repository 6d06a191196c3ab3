kernel_sources = []
cpu_kernels = []
