"""How the number of the first faulty step, or that there is none, is written in a reply."""

from functools import partial

from dyck_inspect.reading import place_forms
from dyck_inspect.reading.form import AnswerForm, Copying, Prose
from dyck_inspect.reading.place_tokens import FAULT, MENTION, NUMBER, PLACE, parse_place, simplifier
from dyck_inspect.reading.rewriting import Rewrites

NO_MISTAKE = "No"

_NOT_OF_THE_WHOLE = (
    rf"{FAULT}|[@#]|\b(?:so far|up to|until|other|here|yet|this step|check|verify)\b|[之此目]前|前面|其[余他]|这一?步"
)
_BEFORE_PLACES: Rewrites = [
    # A reply may quote or correct the closers that the trace arrives at.
    ("", r"(?:answer|答案)(?: to [\w ]{1,30}?)? ?(?:is|should be|[是为]):? ?(?=[)\]}>]|empty)", ""),
    ("=", r"\bn ?= ?(?=\d)", "thought "),  # BBEH's question calls the number N.
]
_STATED = {
    **place_forms.STATED,
    "there is no mistake": Prose(
        r"^(?:there (?:is|are) FAULTLESS|all (?:the )?(?:thoughts|steps) are correct)\.?$",
        {"ANSWER: 4\nThere is no mistake.": NO_MISTAKE},
    ),
    "no mistake": Prose(
        r"FAULTLESS|\b(?:all|every|each)\b[^,]{0,30}? (?:is|are) (?:correct|right)|(?:trace|reasoning) is correct"
        r"|(?:所有|全部|每)[^,]{0,10}?正确",
        {"I found no mistake.": NO_MISTAKE, "Every step is right.": NO_MISTAKE, "每一步都正确。": NO_MISTAKE},
        unless=f"{_NOT_OF_THE_WHOLE}|^[•◦]",
        can_be_aside=True,
    ),
}
_COPYING = Copying(
    wanted="the number of the first faulty step, or thought, in a worked solution",
    spelling="as a number in digits",
    examples={
        "Line 33 still has the right stack, and line 34 loses a bracket.": "34",
        "逐步核对之后，每一行都对得上。": None,
        "推算到第四十二行就走偏了，前面的 41 行都没事。": "42",
        "The solution walks through the input in 50 steps.": None,
    },
)
STEP_FORM = AnswerForm(
    simplify=simplifier("thought|step", "步骤?|思考|想法", before=_BEFORE_PLACES),
    value=rf"{PLACE}|{NUMBER}|FAULTLESS|no(?:ne)?\b|没有|[无否]",
    unmistakable=NUMBER,
    parse=partial(parse_place, faultless=NO_MISTAKE),
    stated=_STATED,
    described=place_forms.DESCRIBED,
    mention=MENTION,
    fault=FAULT,
    limits=place_forms.LIMITS,
    clears=place_forms.CLEARS,
    may_correct=place_forms.MAY_CORRECT,
    copying=_COPYING,
)
