"""An `icontains` lookup that ignores case in every alphabet, on every database."""

import re
from typing import Any

from django.db import models
from django.db.models import lookups

MAX_LENGTH = 300  # PostgreSQL refuses a pattern that is too complex.


class IContains(lookups.IContains):
    """Uses a regex for non-ASCII text: SQLite, and PostgreSQL's C locale, fold only ASCII."""

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        text = self.rhs
        if not isinstance(text, str) or text.isascii() or len(text) > MAX_LENGTH:
            return super().as_sql(compiler, connection)
        return lookups.Regex(self.lhs, "".join(map(_any_case, text))).as_sql(compiler, connection)


def register() -> None:
    for field in (models.CharField, models.TextField):
        field.register_lookup(IContains)


def _any_case(character: str) -> str:
    cases = {character, character.lower(), character.upper(), character.casefold()}
    single = sorted(case for case in cases if len(case) == 1)
    return f"[{''.join(single)}]" if len(single) > 1 else re.escape(character)
