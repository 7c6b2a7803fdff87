from backends.web.problems import Problem


class InvalidLink(Problem):
    """Invalid link input. `culprit` is the name of the field at fault."""

    def __init__(self, culprit: str, detail: str, code: str = "", status: int = 400) -> None:
        super().__init__(status, detail, code)
        self.culprit = culprit

    def __str__(self) -> str:
        return self.detail
