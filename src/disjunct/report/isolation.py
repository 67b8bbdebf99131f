"""Set each right-to-left name apart on a page, or it would turn the signs beside it round."""

import re

from markupsafe import Markup, escape

from disjunct._text import visible

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_QUOTED = r"""(?<!\w)"(?:\\.|[^"\\])*"|(?<!\w)'[^']*'(?!\w)"""
# As `rules/words.py` writes them: in quotes, or plain words other than those of the rule itself.
_WORD = r"(?<![\w.+\-/%])(?!(?:and|or|in|not|is|ramp)\b)[\w.+\-/%]+"
_NAME_IN_RULE = re.compile(rf"{_QUOTED}|{_WORD}(?: {_WORD})*")
# In a sentence, a name without quotes runs on over digits, but ends at an English word.
_NAME_IN_SENTENCE = re.compile(rf"{_QUOTED}|\w*{_LETTER}\w*(?:[ .\-\u200c]*(?:{_LETTER}|\d)\w*)*")


def as_name(text: str) -> Markup:
    """A text that is one name, whole."""
    return _isolated(visible(text))


def as_rule(text: str) -> Markup:
    return _with_names_isolated(visible(text), _NAME_IN_RULE)


def as_sentence(text: str) -> Markup:
    return _with_names_isolated(visible(text), _NAME_IN_SENTENCE)


def _with_names_isolated(text: str, names: re.Pattern[str]) -> Markup:
    if not re.search(_LETTER, text):
        return escape(text)
    parts = []
    done = 0
    for name in names.finditer(text):
        parts += [escape(text[done : name.start()]), _isolated(name[0])]
        done = name.end()
    return Markup("").join([*parts, text[done:]])


def _isolated(name: str) -> Markup:
    if re.search(_LETTER, name):
        return Markup("<bdi>{}</bdi>").format(name)
    return escape(name)
