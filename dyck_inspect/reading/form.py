"""What a kind of item tells the reader about its answers."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dyck_inspect.core.outcome import Reading

NEVER = "(?!)"


class Prose(NamedTuple):
    """One way to give an answer in a sentence. The pattern's group `value` holds the answer.

    A pattern without that group gives the answer "nothing is amiss": the sequence is valid, the trace has no mistake,
    or no closer is needed.
    """

    pattern: str  # matches a simplified clause
    examples: Mapping[str, str]  # replies that need this form, and the answer in each
    unless: str = NEVER  # matches a clause that only looks like this form
    can_be_aside: bool = False  # after a firmer answer, these words merely explain it


class Copying(NamedTuple):
    """What the second reader, a model, is told of one kind's answers."""

    wanted: str = "an answer"
    spelling: str = "as the reply writes it"
    examples: Mapping[str, str | None] = {}  # replies that it is shown, each with its answer if it has one


class AnswerForm(NamedTuple):
    """How one kind's answers are written. In a clause, the first prose form that fits decides."""

    simplify: Callable[[str], str]  # rewrites a plain clause so that all spellings of an answer become one
    value: str  # the pattern of an answer in simplified text
    unmistakable: str  # the answers that cannot be a heading or a step, on a line in the middle of a reply
    parse: Callable[[str], Reading]  # reads a value, or the empty string for "nothing is amiss"
    stated: Mapping[str, Prose]  # by name, the forms that conclude
    described: Mapping[str, Prose]  # and those that count only where the reply ends on them
    last_resort: Mapping[str, Prose] = {}  # and those that count only where it gives no other answer
    mention: str = NEVER  # a number or a run of closers that could be an answer, wherever it stands
    fault: str = NEVER  # the words that go against "nothing is amiss"
    limits: str = NEVER  # words after "nothing is amiss" that restrict it to a part, as in "valid except for"
    clears: str = NEVER  # the words that find no fault at `HELD`, a place given as the answer
    may_correct: str = NEVER  # a `described` answer so direct that it may be meant to replace an earlier answer
    check: str = NEVER  # words, such as "verify", which show that what follows only checks the answer already given
    prepare: Callable[[str], str] = str  # rewrites a whole reply, where one line cannot be read without the others
    copying: Copying = Copying()
    blank: Reading = Reading(reason="no_response")
    sequence: str = ""  # the unspaced brackets of the question, if an answer may restate them
