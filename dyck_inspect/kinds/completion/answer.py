"""How the closing brackets are written in a reply.

In simplified text a run of brackets is `«])»`, and one that first restates the prefix is `«=])»`.
"""

import re
from functools import partial

from dyck_inspect.core.brackets import CLOSERS, parse, spaced
from dyck_inspect.core.outcome import Ending, Reading
from dyck_inspect.reading import Reader, read
from dyck_inspect.reading.cues import END
from dyck_inspect.reading.form import AnswerForm, Copying, Prose
from dyck_inspect.reading.formatting import EMPTY, SET_OFF
from dyck_inspect.reading.rewriting import Rewrites, rewriter

_CLOSER, _BRACKET = r"[)\]}>]", r"[()\[\]{}<>]"
_JOINER = r"(?:and|then|finally|followed by|add|an?|another|和|以及|[然之最]后|再|接着|还要|是|[加补]上?|一?个)"
_ASIDES: Rewrites = [
    ("(", r"\((?!or\b|或)\w[^()\[\]{}<>]{0,200}\)", ""),  # words in parentheses
    (" :", r" :-?\)$", ""),  # a smiley
    ("", rf"({_CLOSER})[ ,]*+(?:{_JOINER}[ ,]*+){{1,4}}(?={_CLOSER})", r"\1"),  # "] and then )"
    # "One possible way" is a turn of phrase, and no hedge.
    ("possible", r"(?:(?<=\bone )|(?<=\ba ))possible (?!.*\bor\b)", ""),
    ("可能的", "(?<=一[种个])可能的(?!.*或)", ""),
    ("(", r"^\((\w.*)\)$", r"\1"),  # parentheses around the whole clause
]
_without_asides = rewriter(_ASIDES)
# A parenthesis that touches a word belongs to the words, as in "(see above" and "a)".
_RUN = re.compile(rf"(?={_BRACKET})(?:(?!\(\w)(?!(?<=[a-z\d])(?<!is)\)){_BRACKET}(?:[ ,]*+(?={_BRACKET}))?)++")

_ANY, _ONE = r"«[^«»]*+»", rf"«{_CLOSER}»"
_SEVERAL = rf"«(?:={_CLOSER}++|{_CLOSER}{{2,}}+)»"
# A closer to a line, or the prefix and then closers.
_OVER_LINES = rf"{_ONE}(?:\ /\ (?:•\ )?{_ONE})++|«=»\ /\ «{_CLOSER}+»"
_ONE_BY_ONE = rf"{_ONE} ?\(?(?:to|for) [^«]*+(?:«[^«]*+|(?<=and ))«"  # "] to close [, and ) to close ("
_IS = r"(?:[^:«]|«=»){0,80}?(?:\b(?:is|are|be|becomes)(?:\ therefore)?\b[ :]*|[:=→是为]\ ?:?\ ?)(?:•\ )?"
_ONE_STEP = r"^[•◦]|\b(?:first|then|next|finally|last|innermost|outermost|top|step|process|pop)\b|先|然后|栈顶"
_NAMES_ONE_STEP = r"""(?x:
    ^•|^for\ |\b(?:first|next)\b|先|\b(?:then|finally)\b.*close\ it  # more closers may follow
    | ^\W*$  # a row of a table
    | \b(?:top|step|symbol|character|token|current)\b[^,]*:|(?:栈顶|字符|符号)[^,]*:  # a label of the work
)"""
_NOT_THE_ANSWER = r"""(?x:
    (?:\b(?:not|instead\ of|so\ far|already|contains?|found|read|position)\b[^,:«]*+  # they are ruled out, or were seen
      | (?:input|stack|given|option\ \w)(?:\ is)?[ :]*|(?:不是|已[有经]|遇到|输入)[^,«]*+|^◦\ )
      «(?!=[^»])[^«]*$  # which a finished sequence cannot be
    | »\ ?(?:(?:is|are|would\ be)\ (?:wrong|incorrect|not)|at\ position|是错)  # the same, said after them
    # a misquoted input
    | ^(?:the|your)\ (?:(?:(?:given|original)\ )?input|given|original)(?:\ sequence|\ string)?(?:\ is)?\ «
    | ^(?:输入|给定|原始?)的?(?:序列)?[是为]?\ ?«
)"""
_MAY_CORRECT = r"^(?![•◦]).*(?:\b(?:append|add|need|miss|complet|gives|close it with)|[补添缺差需]|«=[^»])"
# A check lists the closers too, in any order: "Opening brackets: ( [. Closing brackets: ) ]."
_CHECK = r"\b(?:check|verif|confirm|expla|why|open(?:ing|ers)?\b)|验证|检查|说明|解[析释]|左括号"

_STATED = {
    "closers are": Prose(
        rf"""(?x:
            # "the closing brackets"
            (?:\bclos(?:ing|e)\ (?:\w+\ )?(?:bracket|parenthes|sequence|string|symbol|character|order)
            # or another name
            | closer|completion|continuation|result|rest\ of|(?:missing|remaining|required|needed)\ \w
            | 右括号|缺[少失]?的|补[全齐充]|剩余|结果)
            {_IS}(?P<value>{_OVER_LINES}|{_SEVERAL}|{_ONE}){END}
        )""",
        {"The closing brackets are ] ). All is closed then.": "] )", "需要补上的右括号是：)": ")"},
        unless=rf"(?:{_ONE_STEP}|for the|is a )[^«]*+{_ONE}(?! /)|in the input",
    ),
    "closers to add": Prose(
        rf"^(?:(?:we|you) need to (?:add|append)|需要[补添][上加])[ :]*(?P<value>{_SEVERAL})\W*$",
        {"ANSWER: ) ]\nWe need to add ] ).": "] )"},
    ),
    "whole sequence is": Prose(
        rf"""(?x:
            # "the full sequence"
            (?:\b(?:completed?|full|final|whole|balanced|correct(?:ed)?|resulting)\ (?:sequence|string)
            | sequence\ with|completion|完整|补全后)  # or another name
            {_IS}(?P<value>{_ANY}){END}
        )""",
        {"The completed sequence is ( [ ] ). All is closed then.": "] )", "完整序列：( [": ""},
        unless="removing|inner",
    ),
    "already balanced": Prose(
        rf"""(?x:
            (?:sequence|string|input|it)(?:\ {_ANY})?\ is\ (?:already\ |(?=\w+\ as\ it))(?:\w+ly\ )?  # "it is already"
              (?:balanced|complete|closed|valid)
            | input\ sequence\ itself|^none\b|^nothing\ needs  # it gives the input back
            | ^no\ (?:\w+\ ){{0,2}}(?:brackets|closers)\ (?:are\ )?(?:needed|required)
            # or leaves it
            | (?:(?:needs|requires)\ no|not\ (?:need|require)\ any)\ (?:change|modif|complet)|^no\ (?:change|modif)
            | 序列已经?是?(?:平衡|完整|合法|闭合)|(?:无需|不需要)(?:任何)?(?:修改|改动|补全)
        )""",
        {
            "Add ] ). It is already balanced.": "",
            "该序列已经平衡。": "",
            "( [ ] ) needs no change, as it is closed.": "",
        },
        can_be_aside=True,
    ),
}
_LAST_RESORT = {
    "nothing to add": Prose(
        rf"""(?x:
            (?:answer|output|completion|result)(?:\ is|\ would\ be|:)\ (?:(?:just|an|the)\ )*  # "the answer is"
              (?:empty|blank|nothing|{EMPTY})
            | ^{EMPTY}$|(?:答案|输出)[是为:]\ ?(?:[空无]|{EMPTY})
            | \b(?:all|every\w*|each|brackets|parentheses|sequence|input)\b.*\b(?:is|are|been)  # "every bracket is"
              \ (?:\w+ly\ |already\ |all\ )*(?:closed|matched|balanced|paired|complete)\b
            | (?:都|均|全部?)已?经?(?:正确)?(?:闭合|匹配|配对)
            | \b(?:nothing|no|not\ need)\b.*  # "nothing more has to be"
              \b(?:add(?:ed)?|append(?:ed)?|closed?|needed|required|necessary|missing)\b
            | (?:无需|不需要|不用|没有需要)再?(?:添加|补|闭合)
        )""",
        {"So the answer is empty.": "", "Every bracket is properly closed.": "", "Nothing more has to be added.": ""},
        # It is an aim, or is said of the finished sequence.
        unless=r"\b(?:now|then|after|once|when|until|must|should|\w*sure|so that|not(?! need))\b|现在|这样|后|确保",
    ),
}
_DESCRIBED = {
    "several closers": Prose(
        rf"(?P<value>{_SEVERAL}|{_OVER_LINES}|(?:(?<=: )|(?<=gives )|(?<=up with ))«[^«»]{{4,}}+(?<={_CLOSER})»)",
        {"Appending ] ) fixes it.": "] )", "Once closed, it reads ( [ ] ).": "] )", "在末尾补上 ] ) 即可。": "] )"},
        unless=_NOT_THE_ANSWER,
    ),
    "one closer is presented": Prose(
        rf"^(?:[^«]|«[^)\]}}>»]*+»|«=»)*?(?P<value>(?<={SET_OFF} ){_ONE})\W*$",
        {"Closing them in reverse order gives: `)`": ")", "We close it with **)**.": ")"},
        unless=rf"{_NOT_THE_ANSWER}|{_NAMES_ONE_STEP}",
        can_be_aside=True,
    ),
    "one closer is needed": Prose(
        r"^(?=.*(?:\b(?:need|add|append|requir|miss|put|finish|complet|takes)|[需缺少差加添补]))"
        rf"(?:[^«]|«=»)*+(?P<value>{_ONE})[^«]*$",
        {"Just one ) is missing.": ")", "只差一个 )。": ")"},
        unless=f"{_NOT_THE_ANSWER}|{_ONE_STEP}",
        can_be_aside=True,
    ),
}
_COPYING = Copying(
    wanted="the closing brackets that finish a sequence",
    spelling="as brackets with spaces between them",
    examples={
        "Tack } } > } > onto the end. The last < was the hard one to spot.": "} } > } >",
        "每个 < 都要有一个 > 与它配对。": None,
        "末尾写上 > 就齐了。": ">",
        "A stack is the usual way to track brackets.": None,
    },
)


def read_closers(prefix: str, reply: str, ending: Ending = "normal", *, reader: Reader = "rules") -> Reading:
    """Read the spaced closers from a reply. The prefix serves only to recognise its restatement."""
    return read(closers_form(prefix), reply, ending, reader)


def closers_form(prefix: str) -> AnswerForm:
    """Return the form of the answers to one prefix."""
    symbols = parse(prefix)
    return AnswerForm(
        simplify=partial(_simplify, symbols),
        value=f"{_OVER_LINES}|(?!{_ONE_BY_ONE}){_ANY}",
        unmistakable=_SEVERAL,
        parse=_parse,
        stated=_STATED,
        described=_DESCRIBED,
        last_resort=_LAST_RESORT,
        mention=rf"{_OVER_LINES}|«=?{_CLOSER}++»",
        may_correct=_MAY_CORRECT,
        check=_CHECK,
        copying=_COPYING,
        sequence=symbols,
    )


def _simplify(prefix: str, clause: str) -> str:
    def as_token(run: re.Match[str]) -> str:
        symbols = run[0].replace(" ", "").replace(",", "")
        return f"«={symbols[len(prefix) :]}»" if prefix and symbols.startswith(prefix) else f"«{symbols}»"

    return re.sub(rf"» ?, not {_ANY}", "»", _RUN.sub(as_token, _without_asides(clause)))


def _parse(value: str) -> Reading:
    added = re.sub("[«=» /•]", "", value)
    return Reading(reason="altered_sequence") if added.strip(CLOSERS) else Reading(spaced(added))
