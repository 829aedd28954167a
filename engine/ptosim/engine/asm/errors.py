"""Errors that point at a place in the text."""

_SHOWN_COLUMNS = 160


class Refusal(Exception):
    """What is wrong within one line. The reader adds the file and the line."""

    def __init__(self, offset: int, message: str, suggestion: str | None = None) -> None:
        self.offset, self.message, self.suggestion = offset, message, suggestion


class AssemblyError(ValueError):
    """Text that does not assemble. `line` and `column` count from 1.

    `suggestion` is the nearest valid spelling, if one is near. `str()` gives the whole report.
    """

    def __init__(
        self, file: str, line: int, column: int, text: str, message: str, suggestion: str | None
    ) -> None:
        super().__init__(file, line, column, text, message, suggestion)
        self.file, self.line, self.column, self.text = file, line, column, text
        self.message, self.suggestion = message, suggestion

    def __str__(self) -> str:
        hint = f"; did you mean '{self.suggestion}'?" if self.suggestion else ""
        start = max(0, self.column - _SHOWN_COLUMNS + 40)
        shown = printable(self.text[start : start + _SHOWN_COLUMNS])
        indent = "".join(c if c == "\t" else " " for c in shown[: self.column - 1 - start])
        head = f"{self.file}:{self.line}:{self.column}: error: {self.message}{hint}"
        return f"{head}\n{shown}\n{indent}^"


def printable(text: str) -> str:
    """Control characters would act on the reader's terminal."""
    return "".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in text)
