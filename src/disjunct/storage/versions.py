"""The formats of saved files, and their current versions."""

from disjunct._files import Json, PathLike, damaged, read_json
from disjunct.errors import DisjunctError

MODEL, STUDY, PAPER = "disjunct.model", "disjunct.study", "disjunct.paper"
VERSIONS = {MODEL: 4, STUDY: 4, PAPER: 1}


def stamp(name: str) -> Json:
    return {"format": name, "version": VERSIONS[name]}


def read_versioned(path: PathLike, *formats: str) -> Json:
    """A document in one of these formats, and no newer than this program."""
    document: Json = read_json(path)
    found = document.get("format") if isinstance(document, dict) else None
    if found not in formats:
        raise DisjunctError(
            f"{path} is not a {' or '.join(formats)} file: its format is {found!r}. Check the path."
        )
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise damaged(path, "its version is not a positive whole number")
    if version > VERSIONS[found]:
        raise DisjunctError(
            f"{path} has format version {version}, which is newer than this program knows "
            f"({VERSIONS[found]}). Upgrade disjunct to open it."
        )
    return document
