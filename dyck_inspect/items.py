"""The two kinds of item. Each takes its label from the oracle, so a label cannot be wrong."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import ClassVar, Literal

from dyck_inspect import brackets
from dyck_inspect.validation import InputError, excerpt

Kind = Literal["completion", "errors"]
KINDS: tuple[Kind, ...] = ("completion", "errors")
Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
WORDINGS = 5
"""How many ways each language has of asking for the error position."""
ErrorKind = Literal["valid", "wrong_closer", "extra_closer", "unclosed"]

VALID = ""
"""The answer for a sequence without an error."""


@dataclass(frozen=True, slots=True)
class CompletionItem:
    """A prefix to close. `sequence` and `target` are spaced, however the prefix was written."""

    kind: ClassVar[Kind] = "completion"
    sequence: str
    target: str = field(init=False)

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        target = brackets.closers(symbols)
        if not target:
            raise InputError(f"{excerpt(self.sequence)!r} leaves no bracket open, so it has no completion")
        object.__setattr__(self, "sequence", brackets.spaced(symbols))
        object.__setattr__(self, "target", target)

    @property
    def symbols(self) -> str:
        """The sequence without spaces."""
        return self.sequence[::2]


@dataclass(frozen=True, slots=True)
class ErrorItem:
    """A sequence to check. `sequence` is unspaced; `target` is a position, or `VALID`."""

    kind: ClassVar[Kind] = "errors"
    sequence: str
    language: Language = "en"
    wording: int = 0
    openers: str = brackets.OPENERS
    """The bracket types that the sequence was drawn from."""
    target: str = field(init=False)

    def __post_init__(self) -> None:
        symbols = brackets.parse(self.sequence)
        position = brackets.first_error(symbols)
        object.__setattr__(self, "sequence", symbols)
        object.__setattr__(self, "target", VALID if position is None else str(position))

    @property
    def symbols(self) -> str:
        """The sequence without spaces."""
        return self.sequence

    @property
    def error_kind(self) -> ErrorKind:
        """What the stack meets first, whichever edit made the sequence."""
        bad_closer, still_open = brackets.scan(self.sequence)
        if bad_closer is None:
            return "unclosed" if still_open else "valid"
        return "wrong_closer" if still_open else "extra_closer"


Item = CompletionItem | ErrorItem


def make_item(kind: Kind, sequence: str) -> Item:
    """Label a sequence for either task."""
    return CompletionItem(sequence) if kind == "completion" else ErrorItem(sequence)


def fingerprint(text: str) -> str:
    """Return a short stable name for a long text."""
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def types_used(symbols: str) -> str:
    """Return the openers of the bracket types that occur."""
    return "".join(o for o, c in brackets.CLOSER_OF.items() if o in symbols or c in symbols)
