"""What an environment is for, told from the heading that it prints or else from its name."""

import re

_KINDS = {
    "proof": r"proofs?(?:of\w*|sketch|idea|outline)?|sketch(?:of)?proof|pf|prf|ieeeproof|preuve|beweis",
    "theorem": r"theorem|theo|thm|thrm|th[eé]or[eè]me|teorema|satz",
    "lemma": r"lemma|lem|lemm|lemme|lema",
    "proposition": r"proposition|prop|propo|propn|property",
    "corollary": r"corollary|cor|coro|corol|corollaire|korollar",
    "claim": r"claim|clm|fact|observation|obs|result",
    "conjecture": r"conjecture|conj",
    "assumption": r"assumptions?|assume?|assump|assumpt|assu|ass|asm|asmp|asn|conditions?|cond|hypothes[ei]s|hyp|axiom",
    "definition": r"definition|defn|defi|def|dfn|defin|d[eé]finition|notations?",
    "algorithm": r"algorithm(?:ic|2e)?|algo|alg|procedure|protocol",
    "example": r"(?:counter)?examples?|exm|exmp|exemple|beispiel",
    "exercise": r"exercise|exr|exer|problem|question",
    "solution": r"solution|sol|answer",
    "remark": r"remarks?|rem|rmk|remarque|note",
}
_WORD = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items()))
_AFFIXES = re.compile(r"^(?:my|rep|re|inner|custom|manual|named|app|boxed|informal|main)+|(?:box|env|inner)$")
_LAYOUTS = re.compile(
    r"(?:subequations|linenomath|widetext|fleqn|spreadlines|allowdisplaybreaks|samepage|sloppypar|adjustbox|"
    r"tiny|scriptsize|footnotesize|small|normalsize|[lL]arge)\*?"
)
_VERBATIM = re.compile(
    r"(?:[BL]?[Vv]erbatim|lstlisting|minted|comment|filecontents|tikzpicture|tikzcd|thebibliography|CCSXML|"
    r"Highlighting|S(?:in|out)put|alltt|asy|py(?:block|code|verbatim)|sage(?:block|silent))\*?"
)


def kind_of(words: str) -> str:
    """The kind that a name such as `mylem*` or a heading such as `Main Theorem` tells, or else nothing."""
    for word in reversed(re.findall(r"[^\W\d_]+", words.lower())):
        if found := _WORD.fullmatch(word) or _WORD.fullmatch(_AFFIXES.sub("", word)):
            return found.lastgroup or ""
    return ""


def is_layout(name: str) -> bool:
    """Whether the environment changes only the look of its text, so that a sentence goes on through it."""
    return bool(_LAYOUTS.fullmatch(name))


def is_verbatim(name: str) -> bool:
    """Whether TeX sets no formula of the text in it, or does so only as the labels of a drawing."""
    return bool(_VERBATIM.fullmatch(name))
