"""Reply to answer. A reader never sees the target, and takes time linear in the reply."""

from dyck_inspect.reading.form import PROSE_RULES, RULES, AnswerForm
from dyck_inspect.reading.reader import READERS, Reader, read

__all__ = ["PROSE_RULES", "READERS", "RULES", "AnswerForm", "Reader", "read"]
