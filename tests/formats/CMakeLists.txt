if(RONDO_TOOLS)
    rondo_add_pytest(formats LABEL formats FILES test_formats.py test_formats_proxies.py)
endif()
