# Without nginx-dev there is no module, and each of these fails saying so.
foreach(topic config placement failures ring_file names protocols load leaks chat)
    rondo_add_pytest(nginx_${topic} LABEL nginx FILES test_nginx_${topic}.py)
endforeach()
