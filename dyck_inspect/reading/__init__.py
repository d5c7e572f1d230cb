"""Reply to answer. A reader never sees the target, never raises, and takes time linear in the reply."""

from typing import Literal

Reader = Literal["rules", "certain"]
READERS: tuple[Reader, ...] = ("rules", "certain")
PROSE_RULES = ("answer_line", "stated", "described")
