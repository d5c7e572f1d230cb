"""Rewrites numbers that are spelt out, in English or Chinese, as digits."""

import re

_ONES = "one|first two|second three|third four five|fifth six seven eight|eighth nine|ninth"
_TEENS = "ten eleven twelve|twelfth thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NAMES = zip(f"zero {_ONES} {_TEENS} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True)
_DIGITS = {name: value for names, value in _NAMES for name in names.split("|")} | {"〇": 0, "两": 2}
_DIGITS |= {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_MAGNITUDES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}

_SMALL = "(?:(?:{2})(?:[ -](?:{0}))?|{1}|{0}|zero)".format(*(row.replace(" ", "|") for row in (_ONES, _TEENS, _TENS)))
_ENGLISH = re.compile(rf"\b(?=[efnostz]){_SMALL}(?: (?:hundred|thousand)(?: (?:and )?{_SMALL})?){{0,2}}(th)?\b")
# A lone 一 is more often part of a word, and 五六 is "five or six".
_CHINESE = re.compile(r"(?:[零〇一二两三四五六七八九十百千]{2,9}|(?<=[第加负])一|一(?!\w)|[二两三四五六七八九十])")
_SPELLING = re.compile(r"(\d)(?:(st|nd|rd)\b|,(?=\d{3}\b)|\.0+\b)")


def to_digits(text: str) -> str:
    """Rewrite every number in lower-case text: `twenty-first` becomes `21th`, and `二十一` becomes `21`."""
    text = _ENGLISH.sub(_english, text.replace("tieth", "tyth"))
    text = text if text.isascii() else _CHINESE.sub(_chinese, text)
    return _SPELLING.sub(lambda spelling: spelling[1] + ("th" if spelling[2] else ""), text)


def _english(match: re.Match[str]) -> str:
    words = re.split("[ -](?:and )?", match[0].removesuffix(match[1] or ""))
    return _value(words) + ("th" if match[0].endswith(("first", "second", "third", "th")) else "")


def _chinese(match: re.Match[str]) -> str:
    # Digits in a row, as in 五六 or 一〇五, cannot be added up, so they stay unread.
    is_digits = re.search("[^零〇十百千]{2}|^[^十百千]{2,}$", match[0])
    return match[0] if is_digits else _value(list(match[0]))


def _value(words: list[str]) -> str:
    total = part = 0
    for word in words:
        total, part = (
            (total + (part or 1) * _MAGNITUDES[word], 0) if word in _MAGNITUDES else (total, part + _DIGITS[word])
        )
    return str(total + part)
