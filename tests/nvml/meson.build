nvml_stub = shared_library('nvidia-ml', 'stub.c', include_directories: root, soversion: '1', c_args: '-fvisibility=default')
