"""What a name with arguments may stand for in a scope."""

from typing import NamedTuple

from derive.terms import InputError, Term, named, substitute


class Abbreviation(NamedTuple):
    r"""A definition with arguments, such as \hat L(w)."""

    name: str
    parameters: tuple[Term, ...]
    body: Term

    def __call__(self, *arguments: Term) -> Term:
        if [(arg.sort, arg.dims) for arg in arguments] != [(arg.sort, arg.dims) for arg in self.parameters]:
            raise InputError(f"{self.name} is defined for other arguments")
        return named(self.name, substitute(self.body, dict(zip(self.parameters, arguments, strict=True))), arguments)
