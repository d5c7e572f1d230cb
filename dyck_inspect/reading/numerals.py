"""Rewrites English and Chinese numbers as digits: `twenty-first` becomes `21th`, `二十一` becomes `21`."""

import re

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth "
    "sixtieth seventieth eightieth ninetieth hundredth thousandth"
)
_VALUES = [*range(20), *range(20, 100, 10), 100, 1000]
_CARDINAL = dict(zip(_CARDINALS.split(), _VALUES, strict=True))
_ORDINAL = dict(zip(_ORDINALS.split(), _VALUES, strict=True))
_WORD = "|".join([*_ORDINAL, *_CARDINAL])
_ENGLISH = re.compile(rf"\b(?:{_WORD})(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_WORD})\b){{0,6}}\b")

_CHINESE_DIGITS = dict(zip("零一二三四五六七八九〇两", [*range(10), 0, 2], strict=True))
_CHINESE_UNITS = {"十": 10, "百": 100, "千": 1000}
_CHINESE = re.compile("[零〇一二两三四五六七八九十百千]{1,9}")

_DIGIT_SPELLINGS = [
    (re.compile(r"(?<=\d)(?:st|nd|rd)\b"), "th"),
    (re.compile(r"(?<![\d,])(\d{1,3}),(\d{3})(?![\d,])"), r"\1\2"),
    (re.compile(r"(?<=\d)\.0{1,9}(?!\d)"), ""),
    (re.compile(r"\b(?:minus|negative) 1\b|负1"), "-1"),
]


def to_digits(text: str) -> str:
    """Rewrite every number in lower-case text. All ordinals end in `th`."""
    text = _CHINESE.sub(_chinese, _ENGLISH.sub(_english, text))
    for pattern, replacement in _DIGIT_SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _english(match: re.Match[str]) -> str:
    numbers: list[str] = []
    total, room = 0, None
    for word in re.split("[ -]", match[0].replace(" and ", " ")):
        value = _CARDINAL.get(word, _ORDINAL.get(word, 0))
        if value >= 100:
            total = total - total % value + (total % value or 1) * value
        elif room is None or value < room:
            total += value
        else:
            # "three four" is two numbers, not seven.
            numbers.append(str(total))
            total = value
        room = value if value >= 100 else 10 if value >= 20 else 0
        if word in _ORDINAL:
            numbers.append(f"{total}th")
            total, room = 0, None
    return " ".join(numbers if room is None else [*numbers, str(total)])


def _chinese(match: re.Match[str]) -> str:
    total = digit = 0
    for symbol in match[0]:
        if symbol in _CHINESE_UNITS:
            total, digit = total + (digit or 1) * _CHINESE_UNITS[symbol], 0
        elif digit:
            # 五六 is "five or six".
            return match[0]
        else:
            digit = _CHINESE_DIGITS[symbol]
    return str(total + digit)
