rondo_add_test(balance LABEL analysis SOURCES balance.c)
rondo_add_test(diff LABEL analysis SOURCES diff.c)
rondo_add_test(identify LABEL analysis SOURCES identify.c)
rondo_add_test(simulate LABEL analysis SOURCES simulate.c)
rondo_add_pytest(analysis_commands LABEL analysis
                 FILES test_balance.py test_diff.py test_identify.py test_simulate.py)
