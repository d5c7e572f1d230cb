"""What the report calls each task, and says of it."""

_HELM = "HELM (Liang et al., 2023)"
_CLOSES = "closes a bracket prefix, and is right only if it gives every closer in order"
_FINDS_ERROR = "gives the position of the first wrong bracket, or says that there is none, and has to be exact"
_FINDS_STEP = "names the first faulty step of a worked completion, or says that there is none"
_ANSWERS = "answers questions on nested brackets"
TASK_NAMES = {
    "dyck_language": ("HELM completion", "Close the open brackets, under HELM's protocol", _HELM, _CLOSES),
    "dyck_language_chat": ("Completion", "Close the open brackets", _HELM, _CLOSES),
    "dyck_language_errors": ("Errors", "Find the first wrong bracket", "SynLogic (Liu et al., 2025)", _FINDS_ERROR),
    "dyck_trace": (
        "Traces",
        "Find the first faulty step of a worked solution",
        "BIG-Bench Mistake (Tyen et al., 2024)",
        _FINDS_STEP,
    ),
    "dyck_bigbench": (
        "BIG-bench",
        "Pick the closing brackets, on BIG-bench's items",
        "BIG-bench (Srivastava et al., 2023)",
        "picks from a list the closers that complete a bracket prefix",
    ),
    "dyck_bbh": (
        "BBH",
        "Close the open brackets, on BIG-Bench Hard's items",
        "BIG-Bench Hard (Suzgun et al., 2022)",
        _CLOSES,
    ),
    "dyck_bbeh": (
        "BBEH",
        "Find the first faulty step, on BIG-Bench Extra Hard's items",
        "BIG-Bench Extra Hard (Kazemi et al., 2025), whose traces are from Tyen et al. (2024)",
        _FINDS_STEP,
    ),
    "dyck_horizon": ("Horizon", "How large an item the model can handle", "", _ANSWERS),
}
"""Each task's short name, its title, the benchmark that it follows, and what it asks. See also CITATION.cff."""
HORIZON_ASKS = {"closers_match": _CLOSES, "error_position": _FINDS_ERROR}
"""What a horizon asks, by its scorer."""


def task_names(task: str) -> tuple[str, str, str, str]:
    """Return a task's entry in `TASK_NAMES`. Another package's task goes by its own name."""
    return TASK_NAMES.get(task, (task, task, "", _ANSWERS))
