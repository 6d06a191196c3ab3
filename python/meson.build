python_dir = get_option('python_dir')
if get_option('wheel')
  python_dir = import('python').find_installation(pure: false).get_install_dir()
elif python_dir == ''
  # The system's interpreter first, since that is the one with GObject bindings.
  interpreter = find_program('/usr/bin/python3', 'python3')
  python_dir = run_command(interpreter, '-c', '''
import site, sys
own = [folder for folder in site.getsitepackages() if folder.startswith(sys.argv[1] + "/lib")]
print(own[0] if own else "lib/python%d.%d/site-packages" % sys.version_info[:2])
''', prefix, check: true).stdout().strip()
endif

install_subdir('levelbrush', install_dir: python_dir, exclude_directories: '__pycache__')
