"""The git repository around a document, and the folders from which the document may take files."""

import os
import subprocess
from pathlib import Path

from derive.terms import InputError


class GitError(InputError):
    """git ran and failed. The cause is in its own words."""


def real(path: Path | str) -> Path:
    """The absolute path with no symbolic link in it. Unlike `Path.resolve`, it bears a loop of links."""
    return Path(os.path.realpath(path))


def repository_of(folder: Path) -> Path | None:
    """The top of the work tree that holds the folder. It is found without git, which may be absent or may refuse."""
    folder = real(folder)
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def territory(root: Path) -> Path:
    """The folder that a document may read: its repository or, with none, the parent of the root file's folder."""
    folder = real(root.parent)
    # The parent of a folder such as /tmp is the whole disk.
    return repository_of(folder) or (folder.parent if len(folder.parents) > 1 else folder)


def work_tree(folder: Path) -> Path | None:
    """The top of the work tree as git sees it, or None if the folder is in no repository."""
    try:
        return real(os.fsdecode(git(folder, "rev-parse", "--show-toplevel")).rstrip("\r\n"))
    except GitError as error:
        if error.cause.startswith("git: not a git repository"):
            return None
        raise


def tracked_files() -> list[str]:
    """The files of the repository around the working folder, relative to that folder."""
    return [os.fsdecode(name) for name in git(Path(), "ls-files", "-z", "--", ":/").split(b"\0") if name]


def git(folder: Path, *arguments: str) -> bytes:
    """What git prints when run in this folder."""
    environment = os.environ | {"LC_ALL": "C"}
    # A hook is given GIT_DIR, which alone would make git take `folder` for the top of the work tree.
    for name in ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE"):
        if (value := environment.pop(name, None)) and os.environ.get("GIT_WORK_TREE"):
            environment[name] = os.path.abspath(value)
    # Windows would otherwise run a git.exe that lies in the working folder.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    # A bare repository can be committed inside another, with a configuration that names programs to run.
    command = ["git", "-c", "safe.bareRepository=explicit", "-C", str(folder), *arguments]
    try:
        run = subprocess.run(command, env=environment, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    if run.returncode:
        raise GitError("git: " + " ".join(run.stderr.decode(errors="replace").removeprefix("fatal: ").split()))
    return run.stdout
