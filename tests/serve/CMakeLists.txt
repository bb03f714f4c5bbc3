rondo_add_test(live_file LABEL serve SOURCES live_file.c LINKS rondo_store_static)
rondo_add_test(free_ram LABEL serve SOURCES free_ram.c LINKS rondo_command)
rondo_add_test(probe_target LABEL serve SOURCES probe_target.c LINKS rondo_command)
rondo_add_pytest(serve_api LABEL serve FILES test_serve_contract.py test_serve_assign.py
                 test_serve_edits.py test_serve_health.py)
rondo_add_pytest(serve_process LABEL serve FILES test_serve_safety.py test_serve_limits.py
                 test_serve_lifecycle.py)
rondo_add_pytest(serve_probes LABEL serve FILES test_serve_probes.py)
rondo_add_pytest(serve_fleet LABEL serve FILES test_serve_fleet.py)
rondo_add_pytest(serve_soak LABEL serve FILES test_serve_soak.py)
