from argparse import ArgumentTypeError


def text(argument: str) -> str:
    """Python passes on bytes that it cannot decode as surrogates, which no database takes."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise ArgumentTypeError(f"{argument!a} is not UTF-8 text") from None
    return argument.strip()
