"""Writes an Office equation on one line, as `(a+b)/2` or `x^(2)`."""

from integrations.documents.archives import Element, attribute, child, children, name_of

_FORMS = {
    "sSup": "{e}^({sup})",
    "sSub": "{e}_({sub})",
    "sSubSup": "{e}_({sub})^({sup})",
    "sPre": "_({sub})^({sup}){e}",
    "f": "({num})/({den})",
    "func": "{fName} {e}",
    "limLow": "{e}_({lim})",
    "limUpp": "{e}^({lim})",
    "nary": "{sign}_({sub})^({sup}) {e}",
    "rad": "^({deg})√({e})",
}
_ARGUMENTS = ("e", "sup", "sub", "num", "den", "fName", "lim", "deg")


def equation_text(element: Element | None) -> str:
    if element is None or (name := name_of(element)) == "del":
        return ""
    if name == "t":
        return element.text or ""
    if name in _FORMS:
        parts = {each: equation_text(child(element, each)) for each in _ARGUMENTS}
        text = _FORMS[name].format(sign=_sign(element, "chr", "∫"), **parts)
        return text.replace("^()", "").replace("_()", "")
    if name == "d":
        inside = _sign(element, "sepChr", "|").join(map(equation_text, children(element, "e")))
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    between = {"m": "; ", "eqArr": "; ", "mr": ", "}.get(name, "")
    return between.join(filter(None, map(equation_text, element)))


def _sign(element: Element, name: str, usual: str) -> str:
    given = child(element, f"{name_of(element)}Pr", name)
    return usual if given is None else attribute(given, "val")
