"""The text of a document as sentences of words, formulas and references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive.paper.model.language.phrases import TONES, Tone, word_set
from derive.paper.model.parts import Formula, Region

FORMULA, REFERENCE, LITERATURE = "$", "@", "[cite]"
RESULTS = ("theorem", "lemma", "proposition", "corollary", "claim", "conjecture")
_NUMBERED = (*RESULTS, "assumption", "condition", "algorithm", "definition")
_HEADINGS = "|".join(map(str.capitalize, (*RESULTS, "proof", "example", "remark", "definition", "assumption")))
_NUMBER = r"[A-Z]?\.?\d+(?:\.\d+)*"
_PIECES = re.compile(
    r"(?P<heading>(?:(?P<bold>\*\*|__|\\(?:textbf|textit|emph|paragraph)\{|\{\\(?:bf|it)\s*)|(?:\A|(?<=\n))\n*[*_]?)"
    rf"(?P<kind>{_HEADINGS})\b(?:[ ~](?P<number>{_NUMBER}))?"
    r"(?(bold)[^\n*]{0,60}?(?:\*+|__?(?!\w)|\})|(?: \([^\n]{0,60}\))?(?:\.(?!\d)|:|\n(?! *[a-z]))[*_]?))"
    r"|\\label\{(?P<label>[^{}]*)\}"
    r"|\(?\\\w*[rR]ef\*?\{(?P<reference>[^{}]*)\}\)?|(?::eqref:|\{eq\})`(?P<role>[^`]*)`"
    rf"|(?P<results>\b(?i:{'|'.join(_NUMBERED)})s?)[\s~]+(?P<numbers>{_NUMBER}(?:(?:,|,? and|-+|–)[\s~]*{_NUMBER})*)"
    rf"|\((?P<equation>{_NUMBER})\)|\((?P<mark>[a-h]|[ivx]{{1,4}})\)"
    r"|(?P<literature>\\\w*cite\w*\*?(?:\[[^\]]*\])*\{[^{}]*\})"
    r"|(?P<end>[∎□■]|\\(?:qed|blacksquare)\b|\bQ\.?E\.?D\b)"
    r"|(?P<bullet>\n\s*(?:[-*]|\d+\.) )|(?P<paragraph>\n[ \t]*\n|\\par\b)"
    r"|\\(?:sub)?paragraph\*?\{(?P<title>[^{}]*)\}"
    r"|(?P<item>\\(?:item|State|STATE|Statex|End\w+|END\w+|(?:sub)?paragraph)\b|\\;)"
    r"|\\(?P<keyword>(?i:if|elsif|elseif|else|for|forall|foreach|while|require))\b|\\(?P<input>KwIn|Input)\b"
    r"|(?P<footnote>\\footnote\b)"
    r"|\\(?:index|hspace|vspace|color|textcolor)\*?\{[^{}]*\}|\]\([^()]*\)"
    r"|\\(?:text\w+|emph|em|bf|it|rm|sl|sc|noindent|quad|qquad|\w+skip|newline|mbox|xspace|underline)\b"
    r"|\b\w[ ~-]by[ ~-]\w(?=\s+(?:\w+\s+){0,3}matri)"
    r"|(?P<word>(?:[a-zA-Z]\.){1,3}[a-zA-Z]\b\.?|(?:Eqs?|Eqn|cf|resp|Fig|Sec|Thm|Prop|al|vs)\.|\\[a-zA-Z]{2,}"
    r"|(?<!\\)[^\W_]+(?:(?:-+|'|\\?\")[^\W_]+)*)"
    r"|(?P<stop>[.?!](?![^\s*_}\\)])|。)|(?P<sign>[,;:()-])"
)
_ENDS_SENTENCE = re.compile(r"(?<!\\right)\.\s*(?:\\(?:end|label|tag\*?)\{[^{}]*\}|\\[a-zA-Z]+|[\\\s}])*$")
_ENDS_CLAUSE = re.compile(r"(?<!\\),\s*(?:\\(?:end|label|tag\*?)\{[^{}]*\}|\\[a-zA-Z]+|[\\\s}])*$")
_BEFORE_A_REFERENCE = word_set(
    "and apply applying by cf from in is of on or per recall see than that the to under use uses using via with ("
)
_KEYWORDS = {"elsif": "if", "elseif": "if", "while": "if", "forall": "for", "foreach": "for"}


class Word(NamedTuple):
    text: str
    """In lower case. A formula, a reference and a citation of the literature each have a sign of their own."""
    formula: int = -1
    """The place of a formula among those of the document."""
    target: str = ""
    """What a reference names: a label, `lemma 2` or `(3)`."""


class Heading(NamedTuple):
    """The bold words with which Markdown opens a lemma or a proof."""

    kind: str
    number: str
    title: str


@dataclass(eq=False)
class Sentence:
    scopes: tuple[Region, ...]
    opens_paragraph: bool = False
    heading: Heading | None = None
    closes_proof: bool = False
    lead: Sequence[str] = ()
    """The sentence that introduces the list which it stands in."""
    words: list[Word] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @cached_property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @cached_property
    def tones(self) -> set[Tone]:
        return TONES.found_in(self.texts)

    @cached_property
    def formulas(self) -> list[int]:
        return [word.formula for word in self.words if word.formula >= 0]


def targets(words: Sequence[Word]) -> list[str]:
    return [word.target for word in words if word.text == REFERENCE]


def words_of(text: str) -> list[Word]:
    """The words of a title or a remark."""
    reader = _SentenceReader(())
    reader.prose(text)
    return [word for sentence in reader.sentences for word in sentence.words]


def read_sentences(formulas: Sequence[Formula]) -> list[Sentence]:
    reader = _SentenceReader(())
    previous: Formula | None = None
    for place, formula in enumerate(formulas):
        if not (previous and previous.scopes == formula.scopes and previous.after == formula.before):
            reader.enter(formula.scopes)
            reader.end(paragraph=True)
            reader.prose(formula.before)
        reader.add(Word(FORMULA, place))
        if formula.display and _ENDS_CLAUSE.search(formula.latex[-200:]):
            reader.add(Word(","))
        elif formula.display and (_ENDS_SENTENCE.search(formula.latex[-200:]) or re.match(r"\s*[A-Z]", formula.after)):
            reader.end()
        # Markdown leaves a blank line on each side of a display, and the paragraph goes on.
        reader.prose(re.sub(r"^\s*\n(?=[ \t]*[a-z(])", " ", formula.after) if formula.display else formula.after)
        previous = formula
    return [sentence for sentence in reader.sentences if sentence.words or sentence.heading or sentence.closes_proof]


class _SentenceReader:
    def __init__(self, scopes: tuple[Region, ...]) -> None:
        self.scopes = scopes
        self.sentences = [Sentence(scopes)]
        self.lead: Sequence[str] = ()

    def enter(self, scopes: tuple[Region, ...]) -> None:
        lead = _SentenceReader(())
        lead.prose(next((scope.lead for scope in reversed(scopes) if scope.lead), ""))
        self.scopes, self.lead = scopes, lead.last_words()

    def last_words(self) -> list[str]:
        return next(([word.text for word in each.words] for each in reversed(self.sentences) if each.words), [])

    def add(self, *words: Word) -> None:
        self.sentences[-1].words += words

    def end(self, paragraph: bool = False) -> None:
        last = self.sentences[-1]
        if last.words or last.closes_proof or (last.heading and last.scopes != self.scopes):
            self.sentences.append(Sentence(self.scopes, paragraph))
        else:
            last.scopes, last.opens_paragraph = self.scopes, last.opens_paragraph or paragraph
        self.sentences[-1].lead = self.lead

    def _awaits_a_name(self) -> bool:
        return any(word.text in _BEFORE_A_REFERENCE for word in self.sentences[-1].words[-1:])

    def prose(self, text: str) -> None:
        for found in _PIECES.finditer(text):
            match found.lastgroup:
                case "heading" if not found["bold"] and self._awaits_a_name():
                    self.prose(" " + found[0].strip())  # A reference that a line break has put first.
                case "heading":
                    self.end(paragraph=True)
                    self.sentences[-1].heading = Heading(found["kind"].lower(), found["number"] or "", found[0])
                case "label":
                    self.sentences[-1].labels.append(found["label"])
                case "end":
                    self.sentences[-1].closes_proof = True
                    self.end(paragraph=True)
                case "paragraph":
                    # Blank lines at the end of the prose lead into a display, and those after a comma too.
                    if text[found.end() :].strip() and self.sentences[-1].words[-1:] not in ([Word(",")], [Word(":")]):
                        self.lead = self.lead if self.scopes and self.scopes[-1].lead else ()
                        self.end(paragraph=True)
                case "title":
                    self.end(paragraph=True)
                    self.prose(found["title"])
                    self.end()
                case "bullet":
                    self.lead = self.lead or self.last_words()
                    self.end(paragraph=True)
                case "item":
                    self.end(paragraph=True)
                case "keyword" | "input":
                    self.end()
                    keyword = (found["keyword"] or "require").lower()
                    self.add(Word(_KEYWORDS.get(keyword, keyword)))
                case "stop":
                    self.end()
                case _:
                    self.add(*_words(found))


def _words(found: re.Match[str]) -> Iterator[Word]:
    match found.lastgroup:
        case "word" if found[0].isalpha():
            yield Word(found[0].lower())
        case "word" | "sign":
            yield Word(re.sub(r"-+", "-", re.sub(r"'s$|\\?\"", "", found[0].lower().rstrip("."))))
        case "reference" | "role":
            yield from (Word(REFERENCE, target=label.strip()) for label in found[found.lastgroup].split(","))
        case "numbers":
            kind = found["results"].lower().removesuffix("s").replace("condition", "assumption")
            numbers = re.findall(_NUMBER, found["numbers"])
            if ends := re.fullmatch(r"(\d{1,2})(?:-+|–)(\d{1,2})", found["numbers"]):
                numbers = list(map(str, range(int(ends[1]), int(ends[2]) + 1)))
            yield from (Word(REFERENCE, target=f"{kind} {number}") for number in numbers)
        case "equation":
            yield Word(REFERENCE, target=found[0])
        case "mark":
            yield Word(found[0])
        case "footnote":
            yield from (Word("("), Word("footnote"))
        case "literature":
            yield Word(LITERATURE)
