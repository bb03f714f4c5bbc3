import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def rondo(tmp_path):
    from support.programs import Rondo
    return Rondo(tmp_path)
