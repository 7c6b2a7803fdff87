"""A rough model of an HTML parser's stack of open elements, for estimating its work."""

from collections import defaultdict

# A parser reopens these after every block until they are closed. Repeats of <html> and <body>
# pile up their attributes in much the same way.
FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u html body".split())

_VOID = frozenset(b"area base br col embed hr img input link meta param source track wbr".split())
_BLOCKS = frozenset(
    b"article aside blockquote button center dd div dl dt figure footer form h1 h2 h3 h4 h5 h6 "
    b"head header li main nav ol p section select svg table tbody td th thead tr ul".split()
)
_BARRIERS = frozenset(b"applet caption marquee object table template".split())
_ROWS = frozenset(b"table tbody thead tr".split())
_TABLE_PARTS = frozenset(b"tbody thead tr td th /table /tbody /thead /tr".split())
_ENDED_BY = {
    name: ended.split()
    for names, ended in (
        (b"a", b"a"),
        (b"p", b"p"),
        (b"li", b"li p"),
        (b"dd dt", b"dd dt p"),
        (b"option", b"option"),
        (b"td th", b"td th p"),
        (b"tr", b"tr td th p"),
    )
    for name in names.split()
}
_STEPS_PER_MOVE = 600  # To move a misplaced tag in front of its table.
_STEPS_PER_REOPENING = 60
_SEARCH_DEPTH = 24
_MAX_DEPTH = 2_000
_OVER_ANY_BUDGET = 10**12


class OpenElements:
    def __init__(self) -> None:
        self._stack: list[bytes] = []
        self._formatting: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._reopened = 0

    def meet(self, name: bytes, rest: bytes) -> int:
        """Process a tag, such as "div" or "/div", and return its estimated cost in steps."""
        is_misplaced = bool(self._stack) and self._stack[-1] in _ROWS and name not in _TABLE_PARTS
        if name.startswith(b"/"):
            self._close(name[1:])
        elif name not in _VOID and not (rest.endswith(b"/>") and b"svg" in self._stack):
            self._open(name, rest)
        if len(self._stack) > _MAX_DEPTH:
            return _OVER_ANY_BUDGET
        reopened = max(self._reopened - 4, 0)  # A few are usual; the limit on tags covers them.
        return len(self._stack) + _STEPS_PER_REOPENING * reopened + _STEPS_PER_MOVE * is_misplaced

    def _open(self, name: bytes, rest: bytes) -> None:
        if ended := _ENDED_BY.get(name):
            self._end_implicitly(ended)
        self._stack.append(name)
        if name in FORMATTING and self._formatting[name].count(rest) < 3:  # As parsers do.
            self._formatting[name].append(rest)
            self._reopened += 1

    def _end_implicitly(self, ended: list[bytes]) -> None:
        for depth in self._innermost():
            if self._stack[depth] in ended:
                del self._stack[depth:]
            elif self._stack[depth] in _BLOCKS or self._stack[depth] in _BARRIERS:
                return

    def _innermost(self) -> range:
        return range(len(self._stack))[:-_SEARCH_DEPTH:-1]

    def _close(self, name: bytes) -> None:
        if name in FORMATTING and self._formatting[name] and name not in (b"html", b"body"):
            self._formatting[name].pop()
            self._reopened -= 1
        barriers = _BARRIERS if name in _BLOCKS else _BLOCKS
        for depth in self._innermost():
            if self._stack[depth] == name:
                del self._stack[depth:]
                return
            if self._stack[depth] in barriers:
                return
