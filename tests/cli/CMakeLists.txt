rondo_add_pytest(command LABEL cli FILES test_command.py test_lookup.py)
rondo_add_pytest(limits LABEL cli FILES test_limits.py)
