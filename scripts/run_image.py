"""The second half of scripts/check-image: makes a card in each size, from the built image."""

import json
import subprocess
import sys

from tests.support.images import decode
from tests.support.processes import free_port
from tests.support.s3 import S3Server
from tests.support.sealed import is_sealed
from tests.support.sites import Site, image, page
from tests.support.stack import INHERITED, Stack

TARGET, CONTAINER, *BUILDAH = sys.argv[1:]
CONFIG = json.loads(subprocess.check_output([*BUILDAH, "inspect", CONTAINER]))["OCIv1"]["config"]
OF_THIS_MACHINE = (*INHERITED, "LINKCARD_DATA_DIR", "LINKCARD_CA_BUNDLE")
SCRIPTED = "<body><div id=root></div><script>document.title = 'By script'</script>"


class ImageStack(Stack):
    """Each process is the image's entry point, run as the image's user."""

    def command(self, arguments, env):
        settings = [f"--env={k}={v}" for k, v in env.items() if k not in OF_THIS_MACHINE]
        run = [*BUILDAH, "run", "--isolation=chroot", "--cap-drop=all", *settings, CONTAINER]
        return [*run, "--", *CONFIG["Entrypoint"], *arguments]

    def add_web(self, name, port):
        return super().add_web(name, port, *CONFIG["Cmd"][1:])


def check(stack):
    routes = {"/": page("The mill", "/wheel.jpg"), "/wheel.jpg": image()}
    routes["/app"] = {"headers": {"Content-Type": "text/html"}, "body": SCRIPTED}
    with Site(routes) as site:
        card = stack.card(site.url())
        assert (card["status"], card["title"]) == ("ready", "The mill"), stack.logs()
        assert decode(stack.get(card["image"]["url"]).content).size == (1200, 630)
        if "LINKCARD_HEADLESS" in stack.env:
            assert stack.card(site.url("/app"))["title"] == "By script", stack.logs()
    for path in ("/readyz", "/admin/login/", "/static/previews/card.css"):
        assert stack.get(path).ok, path
    user = stack.python("import os; print(f'{os.getuid()}:{os.getgid()}')")
    assert user == CONFIG["User"] != "0:0"
    print(f"{TARGET} image, {stack.size} size, user {user}: a card with its image")


def main():
    assert is_sealed(), "Run scripts/check-image."
    browser = {"LINKCARD_HEADLESS": "true"} if TARGET == "headless" else {}
    with ImageStack("embedded", env=browser) as stack:
        check(stack)
    port = free_port()
    proxy = {"LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{port}"}
    with S3Server() as storage, ImageStack("full", env=storage.env | proxy) as stack:
        stack.add_proxy(port).wait_until_ready()
        check(stack)
        assert storage.names()


if __name__ == "__main__":
    main()
