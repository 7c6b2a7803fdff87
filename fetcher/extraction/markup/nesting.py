"""A rough model of the elements that an HTML parser holds open."""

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
_STEPS_PER_REOPENING = 60
_MAX_DEPTH = 2_000
_ENDLESS = 10**12


class OpenElements:
    def __init__(self) -> None:
        self._stack: list[bytes] = []
        self._formatting: defaultdict[bytes, list[bytes]] = defaultdict(list)
        self._reopened = 0

    def meet(self, name: bytes, rest: bytes) -> int:
        """Take in a tag, such as "div" or "/div", and return the steps that it may cost."""
        if name.startswith(b"/"):
            self._close(name[1:])
        elif name not in _VOID and not (rest.endswith(b"/>") and b"svg" in self._stack):
            self._open(name, rest)
        if len(self._stack) > _MAX_DEPTH:
            return _ENDLESS
        # A few tags left open are usual, and the limit on tags covers their cost.
        return len(self._stack) + _STEPS_PER_REOPENING * max(self._reopened - 4, 0)

    def _open(self, name: bytes, rest: bytes) -> None:
        while self._stack and self._stack[-1] in _ENDED_BY.get(name, ()):
            self._stack.pop()
        self._stack.append(name)
        if name in FORMATTING and self._formatting[name].count(rest) < 3:  # As parsers do.
            self._formatting[name].append(rest)
            self._reopened += 1

    def _close(self, name: bytes) -> None:
        if name in FORMATTING and self._formatting[name] and name not in (b"html", b"body"):
            self._formatting[name].pop()
            self._reopened -= 1
        barriers = _BARRIERS if name in _BLOCKS else _BLOCKS
        for depth in range(len(self._stack) - 1, max(len(self._stack) - 32, -1), -1):
            if self._stack[depth] == name:
                del self._stack[depth:]
                return
            if self._stack[depth] in barriers:
                return
