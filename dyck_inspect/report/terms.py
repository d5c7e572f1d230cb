"""The entries of a report's key. Each is a term, a colon and its meaning."""

from dyck_inspect.outcome import MISTAKES

ACCURACY = "Accuracy: the share of items answered rightly, with its 95% interval in brackets."
FLOORS = "Floors: a score up to the counter floor does not show that a model tracks nesting."
HORIZON = (
    "Horizon: the length (in symbols) or depth at which a model is halfway between guessing and perfect, with its 95% "
    "interval. At least and at most are the ends of that interval."
)
CAPPED = "Capped: replies that were cut off at the token cap, and count as wrong."
LEADERS = "Star (*): the best model in a column, and any that a test cannot tell from the best."
CAUSES = {
    "length": "Set by length: long items are enough to make the model fail, even if they are shallow.",
    "depth": "Set by depth: deep items are enough to make the model fail, even if they are short.",
    "answer": "Set by answer: the model cannot recall or write that many closers. A completion cannot tell which.",
}
CONTROLS = "Controls: items above the horizon that are hard in one way only. They are not in the fit."
BEYOND = "Beyond the counter: the accuracy on the items that counting alone gets wrong, with their number."
NO_ANSWER = "No answer: a reply that commits to nothing, such as a refusal or one that was cut off. It counts as wrong."
FROM_PROSE = "From prose: the answer was read out of a sentence, and was not bare or marked."
SLIPS = "First faulty step: named only where a reply writes out its stack of open brackets step by step."
PAIRS = (
    "Points, doublings: the first minus the second, in percentage points or in doublings of a horizon. The 95% "
    "interval is not corrected, so it can leave out zero where p finds no difference.",
    "p: the chance of so large a difference between equals, corrected for the number of comparisons (Holm). Below "
    "0.05 the two differ.",
    "Not distinguishable: does not mean equal. The interval shows how large a difference could have been missed.",
)
PARTS = (
    "Tracking: the gap in wrong answers that remains when each bracket is shown with its position.",
    "Counting: the gap in wrong answers that goes away then. It includes any brackets that the tokeniser had merged.",
    NO_ANSWER,
)
VARIANTS = "Variant: the same model on the same sequences, with another prompt than its reference."


def mistake(name: str) -> str:
    """Define a kind of mistake."""
    return f"{name.replace('_', ' ').capitalize()}: {MISTAKES[name]}."
