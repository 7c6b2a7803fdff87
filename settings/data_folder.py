"""The folder in which the embedded size keeps its database, images and secret."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from settings import environment as env

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def locate() -> Path:
    """By default `data/` in a checkout, and the user's data folder when installed."""
    if chosen := env.text("LINKCARD_DATA_DIR"):
        return Path(chosen).expanduser().absolute()
    root = Path(__file__).resolve().parent.parent
    if (root / "manage.py").exists():
        return root / "data"
    return Path(env.text("XDG_DATA_HOME", "~/.local/share")).expanduser() / "linkcard"


def secret_key(folder: Path) -> str:
    """Read the secret key, creating it and the folder if needed. Safe for concurrent starts."""
    path = folder / "secret_key"
    try:
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.link(draft.name, path)
        return path.read_text().strip()
    except OSError as error:
        env.refuse("LINKCARD_DATA_DIR", f"must be a writable folder ({folder}: {error.strerror})")


def last_address(folder: Path) -> str:
    """Where `serve` listens, so that commands beside it print image addresses that work."""
    with suppress(OSError):
        return (folder / "address").read_text().strip() or DEFAULT_ADDRESS
    return DEFAULT_ADDRESS


def note_address(folder: Path, address: str) -> None:
    (folder / "address").write_text(address)
