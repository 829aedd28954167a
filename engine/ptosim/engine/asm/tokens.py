"""A cursor over the tokens of one statement."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Generic, TypeVar

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.revisions import other_revision

if TYPE_CHECKING:
    from ptosim.engine.asm.symbols import Scope

T = TypeVar("T")

QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\]|\\\w{1,3}|\\.)')"""
"""A character or a string. One that is never closed ends with the line, so nothing backtracks."""

_TOKEN = re.compile(rf"->|<<|>>|-?[A-Za-z0-9_.#$]+|{QUOTED}|\S")
_NUMBER = re.compile(r"-?(?:[1-9][0-9]{0,30}|0|0x[0-9a-f]{1,32}|0b[01]{1,64})")
_NUMBERED = re.compile(r"([^0-9]*)([0-9]+)([^0-9]*)")
_ENDS = frozenset(["", ",", "]", ">", "->"])
_LONGEST_SPELLING = 40


class Vocabulary(Generic[T]):
    """The spellings of one kind of operand, in any letter case. `what` is how errors name it."""

    def __init__(self, what: str, spellings: Mapping[str, T]) -> None:
        self.what = what
        self.spellings = {spelling.lower(): spelling for spelling in spellings}
        self.values = {spelling.lower(): value for spelling, value in spellings.items()}
        self._found = lru_cache(256)(self._nearest)  # a foreign listing repeats its words

    def nearest(self, word: str) -> str | None:
        return self._found(word[:_LONGEST_SPELLING])

    def _nearest(self, word: str) -> str | None:
        """Of spellings that differ only in a number, the nearest in value; else one with a suffix,
        else the nearest in letters.
        """
        if shape := _NUMBERED.fullmatch(word):
            distances = {
                spelling: abs(int(other[2]) - int(shape[2]))
                for key, spelling in self.spellings.items()
                if (other := _NUMBERED.fullmatch(key)) and other.group(1, 3) == shape.group(1, 3)
            }
            if distances:
                return min(distances, key=distances.__getitem__)
        if longer := [each for key, each in self.spellings.items() if key.startswith(f"{word}.")]:
            return longer[0]
        matches = get_close_matches(word, self.spellings, n=1, cutoff=0.5)
        return self.spellings[matches[0]] if matches else None


def parse_number(word: str) -> int | None:
    """Decimal, hex or binary. A leading zero means octal to LLVM, so it is refused."""
    return int(word, 0) if _NUMBER.fullmatch(word) else None


class Tokens:
    """`next` is the token ahead in lower case, or empty at the end. `at` is its number."""

    __slots__ = ("_words", "_written", "at", "next", "scope", "text")

    def __init__(self, text: str, scope: "Scope") -> None:
        self.text, self.scope = text, scope
        self._written: list[str] = []
        if text.isascii():
            self._words: list[str] = _TOKEN.findall(text.lower())
        else:  # there, one character may become two
            self._words = [*map(str.lower, _TOKEN.findall(text))]
        self._words += "", "", ""
        self.at, self.next = 0, self._words[0]

    def take(self) -> str:
        taken = self.next
        if taken:
            self.at += 1
            self.next = self._words[self.at]
        return taken

    def take_as_written(self) -> str:
        """Names and strings keep their letter case."""
        self._written = self._written or _TOKEN.findall(self.text)
        return self._written[self.at - 1].removeprefix("-") if self.take() else ""

    def literal(self) -> int | None:
        """Take a number, if it is the whole of an operand."""
        word, ahead = self.next, self._words[self.at + 1]
        if ahead not in _ENDS or not _NUMBER.fullmatch(word):
            return None
        self.at, self.next = self.at + 1, ahead
        return int(word, 0)

    def accept_minus(self) -> bool:
        """A minus is part of the word after it, so that a negative number is one token."""
        if self.next[:1] != "-" or self.next == "->":
            return False
        if self.next == "-":
            self.take()
        else:
            self.next = self.next[1:]
        return True

    def accept_suffix(self, suffix: str) -> bool:
        found, self.next = self.next.endswith(suffix), self.next.removesuffix(suffix)
        return found

    def skip_rest(self) -> None:
        self.at, self.next = len(self._words) - 3, ""

    def peek(self, distance: int) -> str:
        """The token that is one or two beyond `next`."""
        return self._words[self.at + distance]

    def rest(self, at: int | None = None) -> str:
        """The text, as written, from the next token or from token `at`."""
        match = next(islice(_TOKEN.finditer(self.text), self.at if at is None else at, None), None)
        return self.text[match.start() :] if match else ""

    def accept(self, token: str) -> bool:
        if self.next != token:
            return False
        self.at += 1
        self.next = self._words[self.at]
        return True

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.unexpected(f"'{token}'", Vocabulary("", {token: None}).nearest(self.next))
        self.at += 1
        self.next = self._words[self.at]

    def finish(self) -> None:
        if self.next:
            raise self.unexpected("the end of the line")

    def items(self, closer: str = "") -> Iterator[None]:
        """Stop at each item of a list with commas between, then take its `closer`."""
        if self.next != closer:
            yield
            while self.accept(","):
                yield
        if self.next != closer:
            raise self.unexpected(f"',' or '{closer}'" if closer else "',' or the end of the line")
        self.take()

    def word(self, vocabulary: Vocabulary[T]) -> T:
        if (word := self.next) not in vocabulary.values:
            raise self.unknown(vocabulary)
        self.at += 1
        self.next = self._words[self.at]
        return vocabulary.values[word]

    def refusal(
        self,
        message: str,
        suggestion: str | None = None,
        at: int | None = None,
        kind: type[Refusal] = Refusal,
    ) -> Refusal:
        """An error that points at the next token, or at token `at`."""
        return kind(len(self.text) - len(self.rest(at)), message, suggestion)

    def unknown(self, vocabulary: Vocabulary[T]) -> Refusal:
        nearest = vocabulary.nearest(self.next) if self.scope.suggests else None
        return self.unexpected(vocabulary.what, nearest)

    def unexpected(self, wanted: str, suggestion: str | None = None) -> Refusal:
        if not self.next:
            return self.refusal(f"expected {wanted} before the end of the line")
        found = repr(_TOKEN.findall(self.rest()[:_LONGEST_SPELLING])[0])
        if foreign := other_revision(self.next):
            return self.refusal(f"{found} {foreign}")
        return self.refusal(f"expected {wanted}, not {found}", suggestion)
