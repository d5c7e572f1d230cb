"""The estimate's input tokens beside real tokenisers' counts. Pass the folder with `bbh/`, `bigbench/` and `bbeh/`."""

import sys

from transformers import AutoTokenizer

from dyck_inspect.cli.running.cost import approximate_tokens, prompts_of
from dyck_inspect.tasks import TASKS

TOKENISERS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2", "FacebookAI/xlm-roberta-base"]
GENERATED = [
    ("dyck_language", {}),
    ("dyck_language_chat", {}),
    ("dyck_language_chat", {"cot": True}),
    ("dyck_language_errors", {}),
    ("dyck_language_errors", {"language": "en", "total_length": 200}),
    ("dyck_language_errors", {"language": "zh"}),
    ("dyck_trace", {}),
]
PUBLIC = [("dyck_bigbench", {}), ("dyck_bbh", {}), ("dyck_bbh", {"cot": False}), ("dyck_bbeh", {})]


def main():
    tokenisers = [AutoTokenizer.from_pretrained(name) for name in TOKENISERS]
    print("The estimate, and its share of the count by", ", ".join(TOKENISERS))
    for name, args in GENERATED + (PUBLIC if sys.argv[1:] else []):
        local = {"dataset": f"{sys.argv[1]}/{name[5:]}/dyck_languages.json"} if (name, args) in PUBLIC else {}
        prompts = prompts_of(TASKS[name](**args, **local))
        estimate = sum(map(approximate_tokens, prompts))
        counts = [sum(len(one.tokenize(turn)) for prompt in prompts for turn in prompt) for one in tokenisers]
        shares = ", ".join(f"{estimate / count:.0%}" for count in counts)
        print(f"{name} {args}: {len(prompts)} items, {estimate:,.0f} tokens; {shares}")


if __name__ == "__main__":
    main()
