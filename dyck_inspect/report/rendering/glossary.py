"""The report's key, which explains every term that its tables use."""

import re
from collections.abc import Iterable

from dyck_inspect.core.outcome import MISTAKES, REASONS
from dyck_inspect.report.loading.log_header import FIXED_RULES

_TERMS = {
    "accuracy": "the share of items answered rightly, with its 95% interval in brackets",
    "blind floor": "the score of the best constant answer",
    "counter floor": "the score of counting each type of bracket. Up to there, no tracking of nesting is shown",
    "not above counting": "a paired test does not put the score above the counter floor",
    "horizon": "the length or depth at which a model is halfway between guessing and perfect, with its 95% interval. "
    "At least and at most are the ends of that interval",
    "star (*)": "the best model in a column, and any that a test cannot tell from the best. On the page, top marks "
    "the highest of them",
    "built-in baselines": "programs named dyck/…, which are not ranked with language models",
    "English and Chinese": "not compared where they had different items. language=both would compare them",
    "capped": "replies that were cut off at the token cap, and count as wrong",
    "past the window": "prompts and replies that did not fit the context window, and count as wrong",
    "stopped by a limit": "samples that one of Inspect's limits ended, which count as wrong",
    "failed at the provider": "samples that brought no reply, through no fault of the model. They are left out",
    "prompts cut": "the server dropped part of them to fit its context window",
    "answered by": "the models that the responses name, where a provider used another than the one asked for",
    "counting suffices": "the hold leaves items that counting alone mostly solves",
    "set by limits": "a token cap, the window or a filter ended the replies, so the model may reach further",
    "set by failures": "so many items failed at the provider that only a lower bound is known",
    "set by length": "long items are enough to make the model fail, even if they are shallow",
    "set by depth": "deep items are enough to make the model fail, even if they are short",
    "set by answer": "the model cannot recall or write that many closers. A completion cannot tell which",
    "no single cause": "no control reproduced the failure",
    "cause not tested": "the sizes were fixed, or the items or the tokens did not suffice for all the controls",
    "stopped early": "the search ran out of items or tokens with the model still passing",
    "poor fit": "the results do not fall with size",
    "fitted items": "those that the horizon rests on",
    "controls": "items above the horizon that are hard in one way only. They are not in the fit",
    "beyond the counter": "the accuracy on the items that counting alone gets wrong, with their number",
    "from prose": "the answer was read out of a sentence, and was not bare or marked",
    "first faulty step": "named only where a reply writes out its stack of open brackets step by step. A "
    "dropped, added, changed or swapped entry is one of the stack, a skipped, misread or extra symbol is one of the "
    "input, and a wrong reversal closes the final stack wrongly",
    "points": "the first minus the second, in percentage points. The 95% interval is not corrected, so it can leave "
    "out zero where p finds no difference",
    "doublings": "how often the second horizon has to be doubled to reach the first",
    "p": "the chance of so large a difference between equals, corrected for the number of comparisons (Holm). Below "
    "0.05 the two differ",
    "not distinguishable": "does not mean equal. The interval shows how large a difference could have been missed",
    "variant": "the same model on the same sequences, with another prompt than its reference",
    "tracking": "the gap in wrong answers that remains when each bracket is shown with its position",
    "the gap": "the sum of its three parts. That of counting is the gap in wrong answers that numbering the brackets "
    "removes, and includes what the tokeniser hid",
    **FIXED_RULES,
    **{name.replace("_", " "): meaning for name, meaning in [*MISTAKES.items(), *REASONS.items()]},
    "no answer": "a reply that commits to nothing, such as a refusal or one that was cut off. It counts as wrong",
}
# These are needed where the tables show something else than the term itself.
_SIGNS = {
    "accuracy": r"%\*? \(",
    "star (*)": r"[\w%]\*",
    "built-in baselines": "^dyck/",
    "prompts cut": "prompts? cut",
    "English and Chinese": "(half|partly) in chinese",
}


def key_to(texts: Iterable[str]) -> list[str]:
    """Return an entry, as `Term: meaning`, for each term that the texts use."""
    text = "\n".join(texts).lower()
    return [
        f"{term if term == 'p' or '_' in term else term[0].upper() + term[1:]}: {meaning}."
        for term, meaning in _TERMS.items()
        if re.search(_SIGNS.get(term, rf"\b{term}\b"), text, re.MULTILINE)
    ]
