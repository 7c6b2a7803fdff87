import os

import pytest
from django.core.management import CommandError, call_command


@pytest.mark.parametrize("command", ["create_key", "revoke_key"])
def test_an_argument_that_is_not_utf8_is_named(command):
    with pytest.raises(CommandError, match="is not UTF-8 text"):
        call_command(command, os.fsdecode(b"caf\xe9"))
