import pytest

pytest.register_assert_rewrite("contract")


@pytest.fixture
def chat(rondo):
    """The ring `chat` in the store: nodes a to e, whose addresses are never connected to."""
    nodes = "".join(f"192.0.2.{i}:80 1 {name}\n" for i, name in enumerate("abcde", 1))
    rondo("ring", "create", "chat", "--servers", rondo.file("chat.txt", nodes), "--slots", 4096)


@pytest.fixture
def server(rondo, chat):
    from contract import checked
    with checked(rondo) as running:
        yield running
