rondo_add_pytest(command LABEL cli FILES test_command.py test_lookup.py)
