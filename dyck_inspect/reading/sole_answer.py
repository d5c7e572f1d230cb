"""The strict reading that the rewards pay for: exactly one answer, and no doubt cast on it."""

import re
from collections.abc import Iterable
from itertools import groupby

from dyck_inspect.core.brackets import CLOSERS
from dyck_inspect.reading import cues, read, repeated_end, stops_in_mid_sentence
from dyck_inspect.reading.form import AnswerForm
from dyck_inspect.reading.formatting import BOX, plain_layout
from dyck_inspect.reading.markup import FAMILIES, without_markup
from dyck_inspect.reading.statement_answers import Commitment, commitments_backwards
from dyck_inspect.reading.statements import Statement

_END_TOKEN = re.compile("|".join(re.escape(token) for family in FAMILIES.values() for token in family.ends.split()))
_EMPTY_WRAPPER = re.compile(
    r"[<\[](\w{0,9}answer|答案)[>\]]\s*+[<\[]/\1[>\]]|\\(?:boxed|fbox|framebox) ?\{\s*+\}|\A\s*+```\s*+```",
    re.IGNORECASE,
)
_LINES_IN_A_LOOP, _SENTENCES_IN_A_LOOP, _CHARACTERS_IN_A_LOOP = 4, 20, 100
_REPEATED_WORDS = re.compile(r"(.{1,40}? )\1{4}\Z")
# Signs of doubt that the scorers tolerate beside an answer, and the rewards do not.
_RESERVATION = re.compile(
    r"\b(?:i (?:think|believe)|tentative|unverified|not really|let me (?!know))|^th(?:at|is) is wrong"
    r"|\b\d\d ?%|暂定|我觉得"
)
_OFFERS_ANOTHER = re.compile(r"\b(?:or|also|else|other|alternative|candidates?|instead|backup|failing)\b|或|备选")
_OFFER_OF_HELP = re.compile(r"(?:let me know|if you (?:need|want|would like|have))\b.*|如[果有]?您?你?需.*")


def sole_answer(reply: str, form: AnswerForm) -> str | None:
    """Return the answer only if the reply gives exactly one, bare or marked, and casts no doubt on it."""
    # Unlike a scorer, read past an end token, since a model could type one to hide what follows. Also drop an empty
    # answer box, which a scorer would read as the answer "valid".
    reply = _EMPTY_WRAPPER.sub("", "\n".join(turn for turn in _END_TOKEN.split(reply) if turn))
    answer = read(form, reply, reader="certain").answer
    text = plain_layout(without_markup(reply, BOX) or "")
    if answer is None or not text.strip() or stops_in_mid_sentence(text, form):
        return None
    if repeated_end(text, len(form.sequence)) or _ends_in_a_short_loop(reply) or _loops_on_the_way(text):
        return None
    # The loop runs backwards, as far as the last answer. Before that, doubts and prose are part of the working.
    for statement, found in commitments_backwards(text, form):
        is_certain = any(one.is_bare_or_marked for one in found)
        if _differs(found, answer) or _doubts(statement, is_certain) or _offers_another(statement, answer, form):
            return None
        # "I am not sure, but the answer is 3" is one thought.
        if is_certain and not cues.CONTRAST.match(statement.words):
            break
    earlier = (one for _, found in commitments_backwards(text, form, certain_only=True) for one in found)
    return None if _differs((one for one in earlier if one.is_bare_or_marked), answer) else answer


def _differs(found: Iterable[Commitment], answer: str) -> bool:
    return any(one.reading.answer != answer for one in found)


def _doubts(statement: Statement, gives_the_answer: bool) -> bool:
    doubts = [cues.HEDGE, cues.SUPPOSITION, _RESERVATION, *([] if gives_the_answer else [cues.SECOND_THOUGHT])]
    return any(doubt.search(_OFFER_OF_HELP.sub("", statement.words)) for doubt in doubts)


def _offers_another(statement: Statement, answer: str, form: AnswerForm) -> bool:
    is_offer = _OFFERS_ANOTHER.search(statement.words) or not re.search("[a-z一-鿿]", statement.words)
    others = {form.parse(value[0]).answer for value in re.finditer(form.value, statement.text)} - {answer, None}
    return bool(is_offer and others)


def _loops_on_the_way(text: str) -> bool:
    """Notice a sentence that is said again and again. One that names a bracket may be a step of the work."""
    sentences = filter(None, map(str.strip, re.split(r"[.!?\n]", text)))
    return any(
        len(list(run)) >= _SENTENCES_IN_A_LOOP and re.fullmatch(r"[\w,']+(?: [\w,']+)+|[一-鿿,]{4,}", sentence)
        for sentence, run in groupby(sentences)
    )


def _ends_in_a_short_loop(text: str) -> bool:
    """Tell whether a reply ends by repeating words, a line or a character in a way that `repeated_end` misses."""
    if (words := _REPEATED_WORDS.search(f"{text[-250:].rstrip()} ".replace("\n", " "))) and re.search(r"\w", words[1]):
        return True
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    for pieces, count in (lines, _LINES_IN_A_LOOP), (text, _CHARACTERS_IN_A_LOOP):
        # An answer may well end in many equal closers.
        if len(pieces) >= count and len(set(pieces[-count:])) == 1 and pieces[-1] not in set(CLOSERS):
            return True
    return False
