"""When two runs are the same.

They are if they asked the same (`Setting`) of the same model (`ModelUnderTest`).
Resuming, the report and the gate all go by these.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, EvalSampleSummary
from inspect_ai.model import GenerateConfig

from dyck_inspect.core.text import fingerprint
from dyck_inspect.datasets.samples import describe_settings
from dyck_inspect.providers.sent_settings import OPERATIONAL
from dyck_inspect.runs.description import OWN_METADATA, facts_in


@dataclass(frozen=True, order=True)
class Setting:
    """What was asked. Runs of one setting are ranked together."""

    task: str
    version: str
    description: str
    scorer: str
    items_id: str


@dataclass(frozen=True)
class ModelUnderTest:
    """A model, with everything about its run that can change an answer."""

    model: str
    address_id: str | None
    """None if the log does not say."""
    model_args: Mapping[str, Any]
    options: Mapping[str, Any]
    """The decoding, the limits, the epochs and the solver, where they are not the default."""
    metadata: Mapping[str, Any]


def setting_of(
    task: str, version: object, scorer: str, metadata: Mapping[str, Any], samples: Iterable[Sample | EvalSampleSummary]
) -> Setting:
    """Identify what a task is about to ask, or what a log shows that it asked."""
    # A horizon search picks its own items from the pool that the seed fixes.
    facts = facts_in(metadata)
    items = facts.get("item_seed")
    if items is None:
        items = sorted({sample.id: question_of(sample) for sample in samples}.values()), facts.get("shots_id")
    description = describe_settings(facts.get("settings", {}))
    return Setting(task, str(version), description, scorer, fingerprint(repr(items))[:8])


def question_of(sample: Sample | EvalSample | EvalSampleSummary) -> tuple[str, str]:
    """Identify a sample by its item and its wording, whatever its id."""
    noted = sample.metadata or {}
    text = sample.input if isinstance(sample.input, str) else "\n".join(turn.text for turn in sample.input)
    return noted.get("sequence_id", str(sample.target)), noted.get("question_id", text)


def model_under_test(
    model: str,
    address_id: str | None,
    model_args: Mapping[str, Any],
    options: Mapping[str, Any],
    metadata: Mapping[str, Any],
) -> ModelUnderTest:
    """Keep of a run's options only what can change an answer."""
    model_args = {name: value for name, value in model_args.items() if not OPERATIONAL.fullmatch(name)}
    metadata = {name: value for name, value in metadata.items() if name not in OWN_METADATA}
    return ModelUnderTest(model, address_id, model_args, _options_that_matter(options), metadata)


def _options_that_matter(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the decoding, the limits, the epochs and the solver, where they are not the default."""
    return {
        name: value
        for name, value in sorted(options.items())
        if name in GenerateConfig.model_fields or name.endswith(("_limit", "epochs", "solver"))
        if value is not None and (name, value) != ("epochs", 1) and not OPERATIONAL.fullmatch(name)
    }
