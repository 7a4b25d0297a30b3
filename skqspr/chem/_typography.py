"""From Unicode, LaTeX and HTML to the characters of a keyboard."""

import html
import re
import unicodedata

from ._elements import INDEX
from ._refusals import Refusal

_SUBSCRIPTS, _SUPERSCRIPTS = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_LOWER = str.maketrans("0123456789", _SUBSCRIPTS)
_RAISE = str.maketrans("0123456789+-", _SUPERSCRIPTS)
_LEVEL = str.maketrans(_SUBSCRIPTS + "₍₎₊₋ₐₗₛₓₙ", "0123456789()+-alsxn")
_UNRAISE = str.maketrans(_SUPERSCRIPTS, "0123456789+-")
RAISED_CHARGE = "[¹²³⁴-⁸][⁺⁻]|[⁺⁻](?:[¹²³⁴-⁸](?![⁰¹²³⁴-⁹]))?"
_QUOTED = re.compile("[\"'“„‘«]++(.*?[^\"'”“’»])[\"'”“’»]++", re.DOTALL)


def _all_to(characters: str, plain: str) -> dict[int, str]:
    return dict.fromkeys(map(ord, characters), plain)


# NFKC as a whole would fold too much: "²" to a count, "№" to nobelium.
_FOLD = {
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in [*range(0xFF01, 0xFF5F), *range(0x2160, 0x2168), 0xB5]
    },
    **_all_to("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    **_all_to("\u202a\u202b\u202c\u202d\u202e\u2061\u2062\u2063", ""),
    **_all_to("\u00a0\u202f\u205f\u3000", " "),
    **dict.fromkeys(range(0x2000, 0x200B), " "),
    **_all_to("•∙⋅*＊∗・･‧●×\u0387⸱", "·"),
    **_all_to("‐‑‒–—−", "-"),
    **_all_to("⁄∕", "/"),
    **_all_to("【〔", "["),
    **_all_to("】〕", "]"),
}
_BRACED = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
_FONT = re.compile(r"\\(?:math(?:rm|bf|it|sf)|text(?:rm|bf|it)?|ce|ch|mbox)" + _BRACED)
_SUB = re.compile(
    r"<(?:sub|inf)>([^<]*)</(?:sub|inf)>|(?:_|\\textsubscript)\{([^{}]*)\}"
    r"|_([0-9]+(?:[./][0-9]+)?)_?|~([0-9.]+)~",
    re.IGNORECASE,
)
_SUP = re.compile(
    r"<sup>([^<]*)</sup>|\^\{([^{}]*)\}"
    r"|\^([0-9]++[+-]?|[+-](?![0-9]))\^?",
    re.IGNORECASE,
)
_LAYOUT = re.compile(r"\$|\\[,;! ]|\\(?:rm|left|right)\b ?|</?(?:i|b|em)>")
_MASS_NUMBER = re.compile(
    r"(?<![⁺⁻⁰¹²³⁴-⁹])([⁰¹²³⁴-⁹]++)(?![⁺⁻])(?:[mᵐ]?([A-Z][a-z]?))?"
)


def is_mass_number(digits: str, symbol: str) -> bool:
    """Whether an isotope of the element could have this mass number."""
    z = INDEX.get(symbol, 999) + 1
    return (
        len(digits) < 4 and digits.isdigit() and 1.7 * z - 1 <= int(digits) <= 3.3 * z
    )


def _content(match: re.Match[str]) -> str:
    return match[match.lastindex or 0].strip()


def raise_charge(text: str) -> str:
    """Write a charge such as 3+ in superscripts."""
    return text.translate(_RAISE)


def _raised(match: re.Match[str]) -> str:
    text = _content(match)
    return f"({text})" if text.isalpha() else text.translate(_RAISE)


def _strip_markup(text: str) -> str:
    text = html.unescape(text).translate(_FOLD)
    for _ in range(2):  # One font command may hold another.
        text = _FONT.sub(r"\1", text)
    text = re.sub(r"\\(?:cdot|bullet|times)(?![a-z])", "·", _LAYOUT.sub("", text))
    text = re.sub(r"\\t?frac\{([0-9]+)\}\{([0-9]+)\}", r"\1/\2", text)
    text = _SUB.sub(lambda match: _content(match).translate(_LOWER), text)
    text = re.sub(r"\{([A-Z][a-z]?|·|)\}", r"\1", _SUP.sub(_raised, text))
    if re.search(r"(?<!\\)(?<![)\]])\}[₀-₉]", text):
        raise Refusal("braces before a subscript are ambiguous; use round brackets")
    return re.sub(r"^\\(?=[a-z]+ ?-)|\\(?=[{}%])", "", text)


def _drop_mass_number(match: re.Match[str]) -> str:
    if not is_mass_number(match[1].translate(_UNRAISE), match[2]):
        raise Refusal(
            f"the superscript {match[1][:10]} is no mass number of an element after "
            "it; write counts on the line or as subscripts"
        )
    return match[2]


def _typed_fraction(match: re.Match[str]) -> str:
    top, bottom = map(int, unicodedata.normalize("NFKC", match[2]).split("⁄"))
    return f"{int(match[1] or 0) * bottom + top}/{bottom}"


def to_keyboard(text: str) -> str:
    """Return the text with no markup, subscripts or fraction characters.

    Every kind of adduct dot becomes "·". Superscript mass numbers are dropped, and
    charges stay raised.
    """
    text = text.translate(_FOLD).strip()
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1].strip()
    if re.search(r"[_$<\\^&~]", text):
        text = _strip_markup(text).strip()
    if text.replace("·", "").isascii():
        return text
    # Between a dot and water there is only its coefficient, however it is set.
    text = re.sub("· *+[0-9₀-₉.]++(?=H₂O)", lambda m: m[0].translate(_LEVEL), text)
    if re.search("[₀-₉][0-9]|[0-9][₀-₉]", text):
        raise Refusal("a subscript touches an ordinary digit; is a · or an O missing?")
    text = re.sub("·(?=[₀-₉])", ".", text)  # No coefficient is a subscript.
    text = re.sub(r"(?<=[₀-₉])\.(?=[0-9])|(?<=[₀-₉])(?=[¼-¾⅐-⅞]H)", "·", text)
    text = re.sub(
        "(?<![0-9])[¹²³⁴-⁹](?=/[₀-₉])", lambda m: m[0].translate(_UNRAISE), text
    )
    text = re.sub(r"\[([⁰¹²³⁴-⁹]++[A-Z][a-z]?)\](?![0-9₀-₉.])", r"\1", text)
    text = _MASS_NUMBER.sub(_drop_mass_number, text).translate(_LEVEL)
    return re.sub(
        r"(?:(?<![0-9])([1-9][0-9]{0,5}) ?|(?<![0-9]))([¼-¾⅐-⅞])(?![0-9¼-¾⅐-⅞])",
        _typed_fraction,
        text,
    )
