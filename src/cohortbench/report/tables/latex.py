"""Any text as LaTeX that compiles with no package, under pdfLaTeX too."""

import unicodedata
from functools import cache


def _pairs(letters: str, commands: str) -> dict[str, str]:
    return dict(zip(letters, commands.split(), strict=True))


_MATHS = _pairs(
    "αβγδεϵζηθικλµμνξπρσςτυφϕχψωΓΔ∆ΘΛΞΠΣΥΦΨΩ≥≤≠≈∼±×÷·∞→←↑↓",
    "alpha beta gamma delta varepsilon epsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho sigma "
    "varsigma tau upsilon varphi phi chi psi omega Gamma Delta Delta Theta Lambda Xi Pi Sigma Upsilon Phi "
    "Psi Omega geq leq neq approx sim pm times div cdot infty rightarrow leftarrow uparrow downarrow",
)
_COMMANDS = _pairs(
    "\\~^<>|`ßæÆœŒøØłŁı°‰€£§†‡®©…–—‘’“”",
    "textbackslash textasciitilde textasciicircum textless textgreater textbar textasciigrave ss ae AE oe OE "
    "o O l L i textdegree textperthousand texteuro pounds S dag ddag textregistered copyright dots "
    "textendash textemdash textquoteleft textquoteright textquotedblleft textquotedblright",
)
_ACCENTS = _pairs(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = u . \" r H v d c",
)
_KNOWN = (
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # these are arguments after a row's \\
    | {letter: f"\\{command}{{}}" for letter, command in _COMMANDS.items()}
    | {letter: f"$\\{command}$" for letter, command in _MATHS.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο⁄", "ABEZHIKMNOPTXo/", strict=True))
    | {"−": "$-$"}
)


def latex_text(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", " ".join(text.split()))))


@cache
def _letter(letter: str) -> str:
    if letter in _KNOWN or not letter.isprintable():
        return _KNOWN.get(letter, "")
    if letter.isascii():
        return letter
    plain, form = unicodedata.normalize("NFKD", letter), unicodedata.decomposition(letter)
    if form.startswith(("<super>", "<sub>")):
        command = "textsuperscript" if form.startswith("<super>") else "textsubscript"
        return f"\\{command}{{{latex_text(plain)}}}"
    if plain[0].isascii() and plain[0].isalpha() and plain[1:] in _ACCENTS:
        return f"\\{_ACCENTS[plain[1]]}{{{plain[0]}}}"
    bare = [each for each in plain if not unicodedata.combining(each)]
    near = all(each.isascii() or each in _KNOWN for each in bare)
    stand_in = "".join(map(_letter, bare)) if near else f"(U+{ord(letter):04X})"
    # pdfLaTeX stops at a letter that its fonts lack. XeLaTeX and LuaLaTeX, which have \Umathchar, set it.
    return f"\\ifdefined\\Umathchar {letter}\\else{{}}{stand_in}\\fi{{}}"
