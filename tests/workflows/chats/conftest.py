import pytest

from tests.workflows.chats.helpers import Repository


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "shop").start({"shop.py": "price = 1\n", "notes.txt": "one\n", "lib/old.py": "old\n"})
