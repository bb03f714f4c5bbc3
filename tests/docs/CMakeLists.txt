rondo_add_pytest(docs LABEL docs FILES test_docs.py)
