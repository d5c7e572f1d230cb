"""Takes off the reasoning, the special tokens and the output of tools that a server leaves in a reply."""

import re
from functools import lru_cache
from typing import NamedTuple


class Family(NamedTuple):
    """One family's markers for the start and end of its reasoning, and the tokens that end or pad its turn.

    Spaces stand between markers. Those that are phrases go into a tuple.
    """

    opens: str | tuple[str, ...] = ""
    closes: str | tuple[str, ...] = ""
    ends: str = ""
    wraps_answer: tuple[str, ...] = ()


_THINK = "<think>", "</think>"
FAMILIES = {
    "Apertus": Family("<|inner_prefix|>", "<|inner_suffix|>", "<|assistant_end|>"),
    "Apriel": Family(("Here are my reasoning steps:",), ("[BEGIN FINAL RESPONSE]",)),
    "Cohere": Family("<|START_THINKING|>", "<|END_THINKING|>", "<|END_OF_TURN_TOKEN|>"),
    "DeepSeek, Step": Family(*_THINK, "<｜end▁of▁sentence｜> <｜▁pad▁｜> <｜User｜>"),
    "ERNIE": Family(*_THINK, "<|end_of_sentence|>"),
    "EXAONE": Family("<thought>", "</thought>", "[|endofturn|]"),
    "Gemma": Family("<|channel> <unused94>", "<channel|> <unused95>", "<end_of_turn> <turn|> <eos> <pad>"),
    "GLM": Family(*_THINK, "<|user|>", ("<|begin_of_box|>", "<|end_of_box|>")),
    "gpt-oss": Family("<|channel|>analysis", "<|channel|>final assistantfinal", "<|return|>"),
    "Granite": Family(
        ("Here is my thought process:",), ("Here is my response:", "Here's my response:"), "<|end_of_text|>"
    ),
    "Hunyuan": Family(*_THINK, "<|eos|> <｜hy_place▁holder▁no▁2｜>", ("<answer>", "</answer>")),
    "Inkling": Family("<|content_thinking|>", "<|content_text|>", "<|content_model_end_sampling|>"),
    "Kimi": Family("◁think▷ <|open|>think", "◁/think▷ <|close|>think", "[EOS] [EOT] <|end_of_msg|>"),
    "Llama": Family(ends="<|eot_id|> <|eot|> <|finetune_right_pad_id|>"),
    "LongCat": Family("<longcat_think>", "</longcat_think>", "</longcat_s>"),
    "MiniMax": Family("<mm:think>", "</mm:think>", "[e~[ <end_of_sentence>"),
    "Mistral": Family("[THINK]", "[/THINK]", "</s> [PAD]"),
    "Muse": Family("to=self<|message|>", "to=user<|message|>", "<|eot|>"),
    "Nemotron": Family(*_THINK, "<SPECIAL_12> <extra_id_1>"),
    "OpenThoughts": Family("<|begin_of_thought|>", "<|end_of_thought|> <|begin_of_solution|>"),
    "Pangu": Family("[unused16]", "[unused17]", "[unused10]"),
    "Qwen, OLMo, Phi, SmolLM": Family(*_THINK, "<|im_end|> <|endoftext|> <|im_start|>user"),
    "Seed": Family("<seed:think>", "</seed:think>", "<seed:eos>"),
    "Solar": Family("<|think|>", "<|content|>", "<|flush|>"),
    "Any": Family(wraps_answer=("<final_answer>", "</final_answer>", "[ANSWER]", "[/ANSWER]", "<答案>", "</答案>")),
}
_ROLES = {
    marker: role
    for family in FAMILIES.values()
    for role, markers in zip(family._fields, family, strict=True)
    for marker in (markers.split() if isinstance(markers, str) else markers)
}

_IN_SQUARE_BRACKETS = "|".join(re.escape(marker) for marker in _ROLES if re.fullmatch(r"\[/?\w+\]", marker))
_NAME = r"(?!empty|none)(?:[A-Za-z▁答思]|0x)[\w▁:|｜/.-]{0,60}"
_TAG = re.compile(
    r"<\|(?:open|close)\|>[a-z]+|<\|(?:start|begin|im_start|start_header_id)\|>assistant(?![a-z])|"
    rf"<[|｜]?/?{_NAME}(?: [\w-]{{1,30}}=[^<>]{{0,4000}}| ?/)?>|<[|｜][^<>\n]{{1,60}}[|｜]>|<[|｜][\w▁]*\Z|◁/?{_NAME}▷|"
    rf"(?=\[)(?<!the )(?i:{_IN_SQUARE_BRACKETS})|"
    r"\[(?:/?(?!VALID|NONE|EMPTY)[A-Z][A-Z_ ]{2,30}|\|\w{1,30}\||unused\d+)\]|"
    r"\](?:~!?b[\]\[](?:ai\n)?|<\]minimax\[>\[)"
)
# A marker that is more than one tag is first rewritten as one.
_PHRASES = {marker: f"<|{role}|>" for marker, role in _ROLES.items() if not _TAG.fullmatch(marker)}
_TAG_ROLES = {marker.lower(): role for marker, role in _ROLES.items()} | {f"<|{r}|>": r for r in Family._fields}
# A rollout holds what its tools gave back, between the model's turns.
_TOOL_OUTPUT = re.compile(
    r"""[<\[](?xis:
    # In tags. A model may mention one in a sentence, or write a heading such as [Observation] itself.
    (?<![a-z]\ .)(?:(?<=<)[|｜]?|(?=tool_|function_))
      ((?:tool|function)[_▁\ ]?(?:response|result|output)s?|observation|interpreter)\b
      .*?(?:[<\[][|｜]?/\1[|｜]?[>\]]|\1\|>|<\|assistant\|>|\Z)\s*(?:assistant\b)?
    # As a turn of its own
    | \|(start_header_id|im_start|start)\|>(?:ipython|tool|functions|python|browser)\b.*?(?=<\|\2\|>|\Z)
    )"""
)
# Unless something closes it, this is a heading, and not Mistral's [THINK].
_HEADING = re.compile(r"\[[Tt]hink\]")
# With its special tokens dropped, gpt-oss runs the name of its channel into the text.
_BARE_CHANNEL = re.compile(r"\s*(?:assistant)?(?:(analysis)(?=[^\s:a-z]|we |the )|final(?=[^\sa-z:,]))")


@lru_cache(maxsize=1)  # A reward reads the same reply more than once.
def without_markup(reply: str, box: tuple[str, str] = ("", "")) -> str | None:
    """Return what the model said to the user, or None if its reasoning never ends. Answer tags become `box`."""
    reply = _TOOL_OUTPUT.sub("\n", reply)
    reply = _HEADING.sub("\n", reply) if "[/think]" not in reply.lower() else reply
    if channel := _BARE_CHANNEL.match(reply):
        reply = ("<think>" if channel[1] else "") + reply[channel.end() :]
    for phrase, tag in _PHRASES.items():
        # Any model may write "Here is my thought process:" on its way, and never close it.
        if tag != "<|opens|>" or " " not in phrase or reply.lstrip().startswith(phrase):
            reply = reply.replace(phrase, tag)
    said: list[str] = []
    is_reasoning, has_reasoned, has_spoken, done = False, False, False, 0
    for tag_match in _TAG.finditer(reply):
        tag = tag_match[0].lower()
        role, is_second_of_pair = _role(tag), bool(re.search("/|end|close|stop", tag.partition(" ")[0]))
        if not is_reasoning:
            said.append(reply[done : tag_match.start()])
            has_spoken = has_spoken or bool(said[-1].strip())
        done = tag_match.end()
        if role == "closes" or (role == "reasoning" and is_second_of_pair):
            if not (is_reasoning or has_reasoned):
                said.clear()  # The chat template opened the block, and all before this is reasoning.
            said.append("\n")
            is_reasoning, has_reasoned = False, True
        elif role in ("opens", "reasoning"):
            is_reasoning = True
        elif role == "ends" and has_spoken and not is_reasoning:
            return "".join(said) + "\n"
        elif not is_reasoning:
            said.append(box[is_second_of_pair] if role == "wraps_answer" else _space_for(tag))
    return None if is_reasoning else "".join(said) + reply[done:]


def _role(tag: str) -> str | None:
    """Look a tag up. One that no row knows is judged by its name."""
    if tag in _TAG_ROLES:
        return _TAG_ROLES[tag]
    return "reasoning" if re.search("think|thought|reason|scratch|analysis|monolog|思", tag.split()[0]) else None


def _space_for(tag: str) -> str:
    return " " if re.match(r"</?(?:[bius]|em|strong|code|span|mark|kbd|tt)\b", tag) else "\n"
