"""Text from outside, without the control codes that a terminal would obey and PostgreSQL would refuse."""


def printable(text: str) -> str:
    """For a message, where a mark shows that something was left out."""
    return "".join(each if each.isprintable() else "?" for each in text)


def without_controls(text: str) -> str:
    """For a name that is stored."""
    return "".join(filter(str.isprintable, text))
