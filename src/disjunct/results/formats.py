"""The names and current versions of the result files' formats."""

from disjunct._files import Json

STUDY, PAPER = "disjunct.study", "disjunct.paper"
VERSIONS = {STUDY: 1, PAPER: 1}


def stamp(name: str) -> Json:
    return {"format": name, "version": VERSIONS[name]}
