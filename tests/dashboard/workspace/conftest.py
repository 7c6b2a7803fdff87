import pytest

from tests.dashboard.workspace.support import Person


@pytest.fixture
def owner(db):
    return Person("ada")


@pytest.fixture
def editor(pipeline):
    """With a worker behind it, for cards and imports."""
    return Person("eli", role="editor")


@pytest.fixture
def no_back_off(settings):
    """Lets a right code follow a wrong one at once."""
    settings.OTP_TOTP_THROTTLE_FACTOR = settings.OTP_STATIC_THROTTLE_FACTOR = 0
