"""Downloads and caches the BIG-bench, BBH and BBEH files, each pinned by commit and checksum.

They carry a canary string that asks for them to be kept out of training data, so the package does not ship them.
"""

import os
import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from dyck_inspect.core.validation import InputError
from dyck_inspect.files.writing import write_bytes

_GITHUB = "https://raw.githubusercontent.com"
_BBH = f"{_GITHUB}/suzgunmirac/BIG-Bench-Hard/9ee07bd481feebf959a6b59d61ea57bdcf30964d"
_BBEH = f"{_GITHUB}/google-deepmind/bbeh/80d12ca916b7158f22293fcf3144f4d3d854d4be"
_HARNESS = f"{_GITHUB}/EleutherAI/lm-evaluation-harness/602abceb8ae066b1f9cc8071d0c91009d5f97be1"
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class PinnedFile:
    """A file at a fixed commit, and the name that it has in the cache."""

    name: str
    url: str
    sha256: str

    def is_copy(self, content: bytes) -> bool:
        """Tell whether these are the file's bytes, apart from line ends that a checkout may have changed."""
        return self.sha256 in (sha256(form).hexdigest() for form in (content, content.replace(b"\r\n", b"\n")))


BIGBENCH_ITEMS = PinnedFile(
    "bigbench_dyck_languages.json",
    f"{_HARNESS}/lm_eval/datasets/bigbench_resources/dyck_languages.json",
    "34ac9745545b1c7496e49a0c42fbc2859d25e04fe979e1894f63a83b0ae79500",
)
BBH_ITEMS = PinnedFile(
    "bbh_dyck_languages.json",
    f"{_BBH}/bbh/dyck_languages.json",
    "3f9badedf15c2be1ce53d94fdf016299bb30ba231ef087ab9f51a7ed6d0bdc25",
)
BBH_PROMPT = PinnedFile(
    "bbh_cot_prompt.txt",
    f"{_BBH}/cot-prompts/dyck_languages.txt",
    "b0836603007ec659ed685458647fb6d7543543304e7aca909b995d0c3aff22b2",
)
BBEH_ITEMS = PinnedFile(
    "bbeh_dyck_languages.json",
    f"{_BBEH}/bbeh/benchmark_tasks/bbeh_dyck_languages/task.json",
    "a089612502bdfb98a447c8cba84f972724308ea0d059e8561e3cc9785de585cc",
)


def fetch(pinned: PinnedFile) -> Path:
    """Return the cached copy, after downloading it if it is missing or damaged."""
    path = Path(os.environ.get("DYCK_CACHE_DIR") or user_cache_path("dyck-inspect")) / pinned.name
    if path.is_file() and pinned.is_copy(path.read_bytes()):
        return path
    remedy = f"Fetch {pinned.url} (SHA-256 {pinned.sha256}) and save it as {path}"
    remedy += ", or beside the dataset." if pinned == BBH_PROMPT else ", or pass a local copy with -T dataset=FILE."
    try:
        response = httpx.get(pinned.url, timeout=_TIMEOUT_SECONDS, follow_redirects=True).raise_for_status()
    except httpx.HTTPError as error:
        state = "has the wrong checksum" if path.exists() else "is not in the cache"
        raise InputError(f"{pinned.name} {state}, and the download failed ({error}). {remedy}") from error
    if not pinned.is_copy(response.content):
        raise InputError(f"The download of {pinned.name} has the wrong checksum, and was not kept. {remedy}")
    write_bytes(path, response.content, force=True)
    return path


def bbh_preamble(cot: bool, dataset: Path | None) -> str:
    """Return the paper's three demonstrations. A copy beside a local dataset, or in BBH's layout, saves a download."""
    nearby = []
    if dataset:
        folder = dataset.resolve().parent
        names = "cot_prompt.txt", "dyck_languages.txt", BBH_PROMPT.name, "../cot-prompts/dyck_languages.txt"
        nearby = [path for name in names if (path := folder / name).is_file() and BBH_PROMPT.is_copy(path.read_bytes())]
    text = (nearby[0] if nearby else fetch(BBH_PROMPT)).read_text(encoding="utf-8")
    worked = text.partition("-----\n")[2].strip()
    # The paper's answer-only prompt is the same text without the reasoning.
    return worked if cot else re.sub(r"A: .*?So the answer is ([^.]*)\.", r"A: \1", worked, flags=re.DOTALL)
