python_dir = get_option('python_dir')
if python_dir == ''
  # The system's interpreter first, since that is the one with GObject bindings.
  interpreter = find_program('/usr/bin/python3', 'python3')
  python_dir = run_command(interpreter, '-c', '''
import site, sys
own = [folder for folder in site.getsitepackages() if folder.startswith(sys.argv[1] + "/lib")]
print(own[0] if own else "lib/python%d.%d/site-packages" % sys.version_info[:2])
''', prefix, check: true).stdout().strip()
endif

install_data('levelbrush/__init__.py', 'levelbrush/_engine.py', 'levelbrush/py.typed',
  install_dir: python_dir / 'levelbrush',
)
