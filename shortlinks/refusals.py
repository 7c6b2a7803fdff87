from moderation.api.problems import Problem


class Refused(Problem):
    """A link cannot be as it was asked for, because of the field called `culprit`."""

    def __init__(self, culprit: str, detail: str, code: str = "", status: int = 400) -> None:
        super().__init__(status, detail, code)
        self.culprit = culprit

    def __str__(self) -> str:
        return self.detail
