import pytest

from tests.support.staff import command


@pytest.fixture
def subscribe(api, tmp_path):
    """Writes the file of the list "feed" anew, and syncs it."""

    def write(*lines):
        path = tmp_path / "feed.txt"
        path.write_text("".join(f"{line}\n" for line in lines))
        command("block_list", "add", "feed", path, "--category", "phishing")
        return command("block_list", "sync", "--force")

    return write
