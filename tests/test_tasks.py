import pytest
from inspect_ai import Epochs, eval
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import SampleScore, ci_wilson, stderr

from conftest import ROOT, metrics, write_jsonl
from dyck_inspect import InputError, check_completion, check_error_position, tasks
from dyck_inspect.kinds.completion.item import CompletionItem
from dyck_inspect.kinds.errors.item import ErrorItem
from dyck_inspect.kinds.finding_sequences import sequence_in
from dyck_inspect.kinds.prompting import language_of


def scripted(*replies):
    outputs = [ModelOutput.from_content("mockllm/model", reply) for reply in replies]
    for output in outputs:
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return get_model("mockllm/model", custom_outputs=outputs, memoize=False)


@pytest.mark.parametrize(
    ("task", "args", "scorers", "name"),
    [
        ("dyck_language", {"num_parenthesis_pairs": 4}, ["strict_match", "exact_match_indicator"], "Dyck-4, 3-shot"),
        ("dyck_language_chat", {"cot": True, "shots": 5}, ["closers_match"], "Dyck-3, 5-shot, cot"),
        ("dyck_language_errors", {"valid_answer": -1, "shots": 2}, ["error_position"], "Dyck-3, 2-shot"),
    ],
)
def test_the_oracle_is_perfect(run, task, args, scorers, name):
    log = run(task, args=args, limit=10)
    assert list(log.samples[0].scores) == [*scorers, "read_as", "sequence"]
    assert {score.metrics["accuracy"].value for score in log.results.scores} == {1}
    assert name in log.eval.task_display_name
    assert log.results.headline.scorer == scorers[0]
    for sample in log.samples:
        assert sample.metadata["length"] == len(sample.metadata["sequence"].replace(" ", ""))


def test_a_samples_depth_and_length():
    assert CompletionItem("( [ { } ] < >").metadata()["length"] == 7
    assert CompletionItem("( [ { } ] < >").metadata()["depth"] == 3
    assert ErrorItem("([]]((((").metadata()["length"] == 8
    assert ErrorItem("([]]((((").metadata()["depth"] == 2


def test_uncertainty_blind_floor_and_breakdown(run):
    log = run("dyck_language", "dyck/shortcut", limit=40)
    figures, scores = metrics(log), [SampleScore(score=sample.scores["strict_match"]) for sample in log.samples]
    targets = [sample.target for sample in log.samples]
    assert 0 < figures["accuracy"] < 1
    assert figures["stderr"] == pytest.approx(stderr()(scores))
    assert [figures["wilson_lower"], figures["wilson_upper"]] == pytest.approx(list(ci_wilson()(scores).values()))
    assert figures["blind_floor"] == max(map(targets.count, targets)) / 40
    last = [target[-1] for target in targets]
    assert metrics(log, "exact_match_indicator")["blind_floor"] == max(map(last.count, last)) / 40
    single = [sample.scores["strict_match"].value == "C" for sample in log.samples if len(sample.target) == 1]
    assert figures["target_length_1"] == pytest.approx(sum(single) / len(single))


def test_translations_count_as_one_sequence(run):
    one, both = (
        metrics(run("dyck_language_errors", "dyck/shortcut", {"num_of_data": 20, "language": language}))
        for language in ("en", "both")
    )
    for name in ("accuracy", "stderr", "wilson_lower", "wilson_upper"):
        assert both[name] == pytest.approx(one[name])
    assert both["language_en"] == both["language_zh"] == one["accuracy"]
    assert both["kind_valid"] == 1
    assert both["kind_wrong_closer"] == 0


def test_replies_are_counted_over_epochs(run, tmp_path):
    args = {"dataset": str(write_jsonl(tmp_path / "one.jsonl", [{"input": "{ ( ["}]))}
    figures = metrics(run("dyck_language_chat", scripted("] ) }", "] ) }", ")"), args, epochs=3))
    assert round(figures["accuracy"], 3) == 0.667
    assert figures["n_correct"] == 2
    assert figures["n_wrong"] == 1
    model = scripted("] ) }", "", "I cannot help with that.", ")")
    figures = metrics(run("dyck_language_chat", model, args, epochs=Epochs(4, "max")))
    assert figures["accuracy"] == 1
    assert figures["no_answer"] == 0.5
    assert figures["n_no_response"] == figures["n_refusal"] == figures["n_wrong"] == 1


@pytest.mark.parametrize("cot", [False, True])
@pytest.mark.parametrize("task", ["dyck_language_chat", "dyck_language_errors"])
def test_few_shot_turns_show_right_answers(run, task, cot):
    check = check_completion if task == "dyck_language_chat" else check_error_position
    for sample in run(task, args={"shots": 4, "cot": cot}, limit=4).samples:
        assert [message.role for message in sample.messages] == ["user", "assistant"] * 5
        questions, replies = [m.text for m in sample.messages[::2]], [m.text for m in sample.messages[1::2]]
        assert all(check(sequence_in(asked), reply) for asked, reply in zip(questions, replies, strict=True))
        assert len(set(map(language_of, questions))) == 1
        assert len(set(questions)) == 5
        assert questions[-1].count(sample.metadata["sequence"]) == 1
        assert ("\n" in replies[0]) == cot


def test_a_blank_reply_means_valid_only_after_a_normal_end():
    outputs = [ModelOutput.from_content("mockllm/model", "", stop_reason=reason) for reason in ("stop", "unknown")]
    for output in outputs:
        output.usage = ModelUsage()
    task = tasks.dyck_language_errors(num_of_data=2, valid_fraction=1)
    (log,) = eval(task, model="mockllm/model", model_args={"custom_outputs": outputs})
    assert metrics(log)["n_correct"] == 1
    assert metrics(log)["n_no_response"] == 1


@pytest.mark.slow
def test_random_baseline_repeats_itself_and_is_poor(run):
    first, again, other = (
        [sample.output.completion for sample in log.samples if sample.output.completion != sample.target]
        for log in (run("dyck_language", "dyck/random", limit=20, model_args={"seed": seed}) for seed in (0, 0, 1))
    )
    assert first == again != other
    assert len(first) > 10


@pytest.mark.parametrize(
    ("model", "args", "message"),
    [("dyck/orcale", {}, "oracle"), ("dyck/bounded", {"horizon": 0}, "horizon"), ("dyck/oracle", {"x": 1}, "no arg")],
)
def test_bad_baselines(model, args, message):
    with pytest.raises(InputError, match=message):
        get_model(model, **args)


@pytest.mark.parametrize("args", [{"shots": -1}, {"cot": "maybe"}, {"valid_answer": 0}, {"dataset": 3}])
def test_bad_task_arguments(args):
    with pytest.raises(InputError, match=next(iter(args))):
        tasks.dyck_language_errors(**args)


def test_a_bad_argument_on_the_command_line(inspect, capsys):
    assert inspect("eval", "dyck_inspect/dyck_language_errors", "--model", "dyck/oracle", "-T", "n_types=5") == 1
    printed = capsys.readouterr()
    assert "n_types must be a whole number from 1 to 4" in printed.err
    assert "Traceback" not in printed.out + printed.err


@pytest.mark.parametrize("config", sorted((ROOT / "eval_configs").glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_run_configs(config, inspect, tmp_path):
    assert inspect("eval", "--run-config", config, "--model", "dyck/oracle", "--limit", 2, "--no-log-realtime") == 0
    (log,) = map(read_eval_log, (tmp_path / "logs").iterdir())
    assert log.status == "success"
    assert metrics(log)["accuracy"] == 1
    assert log.plan.config.max_retries >= 6
    assert log.plan.config.attempt_timeout is None
    assert log.eval.task_args_passed.keys() <= log.eval.task_args.keys()


@pytest.mark.parametrize(
    ("name", "hint"), [("total_lenght", "Did you mean total_length?"), ("zzz", "It takes n_types")]
)
def test_a_misspelt_argument_stops_the_run(inspect, api, capsys, name, hint):
    assert inspect("eval", "dyck_inspect/dyck_language_errors", "--model", "openai/gpt-4o", "-T", f"{name}=200") == 1
    said = capsys.readouterr().err
    assert hint in said
    assert not api.calls


THEIR_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample

@task
def theirs(difficulty="easy"):
    return Task([Sample("Close it. Input: (")])
"""


@pytest.mark.parametrize(("name", "passes"), [("difficulty", True), ("shot", False), ("langauge", False)])
def test_an_argument_for_another_packages_task(inspect, tmp_path, monkeypatch, warnings, name, passes):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.py").write_text(THEIR_TASK)
    tasks = "theirs.py", "dyck_inspect/dyck_language_errors"
    assert (inspect("eval-set", *tasks, "--model", "dyck/oracle", "--limit", 1, "-T", f"{name}=hard") == 0) == passes
    assert any("ignores difficulty" in warning for warning in warnings) == passes
    for log in tmp_path.glob("logs/*errors*.eval"):
        assert inspect("eval-retry", log) == 0


def test_another_tasks_argument_is_only_warned_of(run, dyck, warnings):
    log = run("dyck_language_chat", args={"num_test_instances": 2, "total_length": 30})
    assert warnings == ["dyck_language_chat ignores total_length, which only other tasks take."]
    assert "total_length" not in dyck("report", log.location, "--json").stdout


@pytest.mark.parametrize("task", ["dyck_language_errors", "dyck_horizon"])
def test_the_second_reader_needs_its_role_before_any_request(run, api, task):
    log = run(task, "openai/gpt-4o", {"reader": "model"}, status="error", limit=1)
    assert "--model-role grader=" in log.error.message
    assert not api.calls
