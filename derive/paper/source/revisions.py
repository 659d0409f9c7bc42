"""The files of a document as they were at a git revision."""

from collections.abc import Callable
from pathlib import Path

from derive.paper.source.opening import archive_of
from derive.paper.source.repository import GitError, git, real, work_tree
from derive.readers.files import decode, read_file
from derive.terms import InputError


def at_revision(path: Path, revision: str) -> Callable[[Path], str]:
    """A function that loads any file of the repository that holds `path`. A file outside it is taken as it is now."""
    advice = f"give the old version too: derive diff OLD {path}"
    if str(path) == "-" or archive_of(path):
        raise InputError(f"git cannot give an earlier version of {path}; {advice}")
    try:
        root = work_tree(real(path) if path.is_dir() else real(path).parent)
    except InputError as error:
        raise InputError(f"{error}\nTo do without git, {advice}") from None
    if root is None:
        raise InputError(f"{path} is not in a git repository; {advice}")
    try:
        commit = git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitError:
        raise InputError(f"{revision} is not a commit of the repository at {root}") from None

    def load(file: Path) -> str:
        if not real(file).is_relative_to(root):
            return read_file(file)
        try:
            return decode(git(root, "cat-file", "blob", f"{commit}:{real(file).relative_to(root).as_posix()}"))
        except GitError:
            raise InputError(f"git has no such file at {revision}") from None

    return load
