"""An `icontains` lookup that ignores case in every alphabet, on every database."""

import re
from typing import Any

from django.db import models
from django.db.models import lookups

MAX_LENGTH = 300  # PostgreSQL refuses a pattern that is too complex.


class IContains(lookups.IContains):
    """Uses a regex for non-ASCII text: SQLite, and PostgreSQL's C locale, fold only ASCII."""

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if pattern := isinstance(self.rhs, str) and any_case_pattern(self.rhs):
            return lookups.Regex(self.lhs, pattern).as_sql(compiler, connection)
        return super().as_sql(compiler, connection)


def any_case_pattern(text: str) -> str | None:
    """A regex for the text in any case. None if LIKE will do, or the text is too long for one."""
    return None if text.isascii() or len(text) > MAX_LENGTH else "".join(map(_any_case, text))


def register() -> None:
    for field in (models.CharField, models.TextField):
        field.register_lookup(IContains)


def _any_case(character: str) -> str:
    cases = {character, character.lower(), character.upper(), character.casefold()}
    single = sorted(case for case in cases if len(case) == 1)
    return f"[{''.join(single)}]" if len(single) > 1 else re.escape(character)
