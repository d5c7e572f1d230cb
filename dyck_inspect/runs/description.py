"""What a task writes about itself into its log."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from typing import Any

from dyck_inspect.core.brackets import OPENERS
from dyck_inspect.core.text import fingerprint
from dyck_inspect.datasets.samples import TaskData, describe_language, describe_settings, describe_style
from dyck_inspect.horizon.curve import ROUGHNESS
from dyck_inspect.horizon.settings import HorizonSettings
from dyck_inspect.kinds.prompting import Style
from dyck_inspect.reading import READER_VERSION

FACTS = "dyck_inspect"
"""The key in a log's metadata under which the report finds what it needs. A user's `--metadata` replaces a task's key
of the same name, so none of these facts has a plain name such as `settings` at the top."""

OWN_METADATA = {FACTS, "full_task_version", "wrong_labels", "wrong_label_lines", "suite", "suite_version"}
"""The keys that we put into a log's metadata. All others are the user's."""

_MOST_LINES_LISTED = 1000


@dataclass(frozen=True)
class Version:
    """A task's version. The number rises when items, prompts or grading change, and the letter when arguments do."""

    number: int
    letter: str


def title(task: str, settings: Mapping[str, object]) -> str:
    """Name a task with its settings, for Inspect's display."""
    return f"{task} ({describe_settings(settings)})"


def fixed_set_metadata(version: Version, data: TaskData) -> dict[str, Any]:
    """Describe a task that has a fixed list of items."""
    shots_id = fingerprint("\n".join(data.shot_sequences))
    metadata = _metadata(version, data.settings, shots_id=shots_id, unused_args=sorted(data.unused))
    if lines := data.wrong_label_lines:
        metadata |= {"wrong_labels": len(lines), "wrong_label_lines": lines[:_MOST_LINES_LISTED]}
    return metadata


def search_settings(search: HorizonSettings, style: Style) -> dict[str, object]:
    """Return what is true of all the questions that a horizon's search may ask."""
    pool = {name: value for name, value in vars(search.pool).items() if value is not None and name != "seed"}
    language = describe_language(pool.pop("language"))
    return {"types": len(OPENERS), "shots": 0, **pool, **language, **describe_style(style)}


def search_metadata(version: Version, search: HorizonSettings, style: Style) -> dict[str, Any]:
    """Describe a task that picks its items as it goes, from the pool that a seed fixes."""
    facts = {"item_seed": search.pool.seed, "budget": search.budget, "token_budget": search.token_budget}
    # The report then gives the interval that the run itself gave.
    return _metadata(version, search_settings(search, style), **facts, roughness=ROUGHNESS)


def facts_in(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return the facts in the metadata of a task or a log. A task of the user's has none."""
    facts = (metadata or {}).get(FACTS)
    return facts if isinstance(facts, dict) else {}


def _metadata(version: Version, settings: Mapping[str, object], **facts: object) -> dict[str, Any]:
    software = {"package_version": installed_version("dyck-inspect"), "reader_version": READER_VERSION}
    return {
        "full_task_version": f"{version.number}-{version.letter}",
        FACTS: {"settings": dict(settings), **software, **facts},
    }
