"""Blanks out the parts of a message that hold no links. Every other character keeps its place."""

import re

# As in chat clients, a closing fence need not have a line of its own.
_CODE = re.compile(
    r"""
      \\[\\`]                                                       # An escaped backtick.
    | ^[ \t>]*+ (?:[-*+][ ]|\d{1,9}[.)][ ])?
      (?P<fence>`{3,20}+(?=[^`\n]*+$)|~{3,20}+(?![^\n]*~)) .*? (?:(?P=fence)[`~]*+|\Z)
    | (?<!`) `{3,}+ .*? `{3,}+
    | (?<!`) (?P<ticks>`{1,2}+)(?!`) (?:(?!\n[ \t\r]*+\n).)*? (?<!`)(?P=ticks)(?!`)
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
# An indented block after a blank line is code, unless it continues an item of a list.
_INDENTED_CODE = re.compile(
    r"(?:\A|^(?![ \t]|[-*+] |\d{1,9}[.)] ).++\n(?:[ \t\r]*+\n)++)"
    r"(?P<hidden>(?:(?: {4}|\t).*+\n?(?:\r?\n)*+)++)",
    re.MULTILINE,
)
_MARKDOWN_LABEL = re.compile(r"\[(?P<hidden>[^\[\]\n]*+)\]\((?=<?https?://)", re.IGNORECASE)
# In <link|label>. A "label" that goes on with parameters is the rest of a query.
_CHAT_LABEL = re.compile(
    r"<https?://[^\s<>|]++(?P<hidden>\|(?![^\s<>&]*+&\w++=)[^<>\n]*+)>", re.IGNORECASE
)


def without_code(markdown: str) -> str:
    # Not spaces, or the text after a code span would look like an indented block.
    return _hide(_INDENTED_CODE, _CODE.sub(lambda code: "`" * len(code[0]), markdown))


def without_markdown_labels(markdown: str) -> str:
    """Hide the label of `[label](link)`, which may name a site that the link does not lead to."""
    return _hide(_MARKDOWN_LABEL, markdown)


def without_chat_labels(text: str) -> str:
    return _hide(_CHAT_LABEL, text)


def _hide(pattern: re.Pattern[str], text: str) -> str:
    def blanked(match: re.Match[str]) -> str:
        start, end = match.span("hidden")
        return text[match.start() : start] + " " * (end - start) + text[end : match.end()]

    return pattern.sub(blanked, text)
