"""The step that `dyck run` puts before a task's own. It keeps a sample from being paid for in vain, or twice."""

from pathlib import Path
from shutil import disk_usage

from inspect_ai.log import EvalSample
from inspect_ai.solver import Generate, Solver, TaskState, solver

from dyck_inspect.cli.locations import is_remote
from dyck_inspect.core.validation import InputError
from dyck_inspect.providers.record import RequestRecord
from dyck_inspect.providers.watch import uncounted_usage
from dyck_inspect.runs.failures import running_model
from dyck_inspect.scorers.model_reader import AWAITS_GRADER

STEP_NAME = "dyck_inspect/in_study"
_SPARE_BYTES = 10 << 20


class FirstStep:
    """What one run keeps between its tries."""

    def __init__(self, log_dir: Path) -> None:
        self._log_dir = log_dir
        self.ungraded: dict[tuple[str | int, int], EvalSample | TaskState] = {}
        """By id and epoch, the samples whose reply came and whose grader failed."""
        self._graded: set[tuple[str | int, int]] = set()
        self._has_lost_replies = False

    def solver(self, run_id: str) -> Solver:
        """Return the step. An eval set ignores the address and the items, but does hash a solver's arguments."""

        @solver
        def in_study(run_id: str) -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                # A sample that is done starts again only if its log could not be written, as under a quota.
                self._has_lost_replies |= (state.sample_id, state.epoch) in self._graded
                if self._has_lost_replies or not self._has_room():
                    raise InputError(f"The disk of {self._log_dir} is full, so no reply could be kept. Make room.")
                earlier = self.ungraded.pop((state.sample_id, state.epoch), None)
                return _with_reply_of(earlier, state) if earlier else state

            return solve

        return in_study(run_id)

    def note_end(self, state: TaskState) -> None:
        """Look at a sample that has ended."""
        if AWAITS_GRADER in state.metadata:
            self.ungraded[state.sample_id, state.epoch] = state
        elif state.scores:
            self._graded.add((state.sample_id, state.epoch))

    def _has_room(self) -> bool:
        if is_remote(self._log_dir):
            return True
        # Inspect writes a log anew, beside the old copy, to add to it.
        largest = max((log.stat().st_size for log in self._log_dir.glob("*.eval")), default=0)
        return disk_usage(self._log_dir).free > largest + _SPARE_BYTES


def _with_reply_of(earlier: EvalSample | TaskState, state: TaskState) -> TaskState:
    """Finish a sample with the reply that it already had. Inspect does not count its tokens again, so we do."""
    tries = [
        one.model_copy(update={"is_kept": False}) for one in RequestRecord.of_sample(earlier.metadata).request_tries
    ]
    paid = RequestRecord(request_tries=tries, uncounted_usage=uncounted_usage(running_model(), tries))
    state.messages, state.output, state.completed = list(earlier.messages), earlier.output, True
    state.metadata.update(earlier.metadata | paid.metadata())
    return state
