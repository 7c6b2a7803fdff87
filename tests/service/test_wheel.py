"""The program as a package: a wheel, a clean environment, and somebody else's working folder."""

import re
import subprocess
import sys
import zipfile

import pytest

from settings.common import VERSION
from tests.support.images import decode
from tests.support.processes import ROOT, Process, free_port, is_listening
from tests.support.s3 import S3Server
from tests.support.shipped import uv
from tests.support.sites import eventually, image, page
from tests.support.stack import Stack

pytestmark = pytest.mark.xdist_group("wheel")

DECOYS = "settings fetcher previews PIL selectolax granian rest_framework corsheaders".split()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    uv("venv", "--python", sys.executable, folder / "environment")
    pins = ("--constraints", ROOT / "requirements.txt")
    uv("pip", "install", "--python", folder / "environment", *pins, *folder.glob("*.whl"))
    return folder


@pytest.fixture
def elsewhere(tmp_path):
    """A newcomer's own project, whose modules share their names with ours and our libraries'."""
    for name in DECOYS:
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the working folder')")
    stack = Stack("embedded")  # Never started: it lends its environment and its client.
    stack.options = {"cwd": tmp_path, "env": stack.env | {"XDG_DATA_HOME": str(stack.folder)}}
    del stack.options["env"]["LINKCARD_DATA_DIR"]
    yield stack
    stack.close()


def test_the_wheel_holds_every_file_of_our_packages(installed):
    (wheel,) = installed.glob("*.whl")
    packages = [init.parent for init in ROOT.glob("*/__init__.py")]
    files = {
        str(path.relative_to(ROOT))
        for package in packages
        for path in package.rglob("*.*")
        if package.name not in ("tests", "benchmarks") and path.suffix != ".pyc"
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name} == files
    assert wheel.name.startswith(f"linkcard-{VERSION}")


def test_the_installed_program_works_from_any_folder(installed, elsewhere, site):
    linkcard = installed / "environment/bin/linkcard"

    def output_of(*arguments):
        return subprocess.check_output([linkcard, *arguments], text=True, **elsewhere.options)

    site.routes |= {"*": page("Installed", "/a"), "/a": image()}
    assert re.findall(r"^  (\w+)  ", output_of("--help"), re.M)[:2] == ["serve", "preview"]
    assert "1200×630" in output_of("preview", site.url("/one"))
    assert (elsewhere.folder / "linkcard/linkcard.sqlite3").exists()

    port = elsewhere.ports[0]
    command = [linkcard, "serve", "--port", port]
    with Process(command, is_ready=lambda: is_listening(port), **elsewhere.options) as server:
        elsewhere.key = re.search(r"API key: +(\S+)", server.log)[1]
        card = elsewhere.card(site.url("/two"), include="html")
        pages = [elsewhere.get(path).text for path in ("/admin/login/", "/api/docs")]
        assets = set(re.findall(r'/static/[^"]+', "".join([card["html"], *pages])))
        assert {"/static/admin/css/base.css", "/static/previews/card.css"} < assets
        assert all(elsewhere.get(path).ok for path in (*assets, card["image"]["url"]))


def test_the_full_size_needs_only_the_packages_own_dependencies(installed, site):
    class InstalledStack(Stack):
        def command(self, arguments, env):
            return [installed / "environment/bin/linkcard", *arguments]

    site.routes |= {"/": page("Installed", "/a"), "/a": image()}
    port = free_port()
    proxy = {"LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{port}"}
    with S3Server() as storage, InstalledStack("full", env=storage.env | proxy) as stack:
        stack.add_proxy(port).wait_until_ready()
        assert eventually(lambda: stack.preview(site.url()).status_code != 202, 60), stack.logs()
        card = stack.card(site.url())
        assert (card["status"], card["title"]) == ("ready", "Installed")
        assert decode(stack.get(card["image"]["url"]).content).size == (1200, 630)
        assert storage.names()
