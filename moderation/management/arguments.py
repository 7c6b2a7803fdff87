from argparse import ArgumentTypeError


def text(argument: str) -> str:
    """A text argument. Rejects undecodable bytes, which arrive as surrogates no database takes."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise ArgumentTypeError(f"{argument!a} is not UTF-8 text") from None
    return argument.strip()
