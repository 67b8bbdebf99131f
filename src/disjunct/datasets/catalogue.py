"""A folder of data sets: one file each, and a datasets.json that gives their classes and kinds."""

from dataclasses import dataclass, replace
from pathlib import Path

from disjunct._files import read_json, reporting_damage
from disjunct.errors import DisjunctError
from disjunct.io.loading import Loaded, NamedRoles, load_problem
from disjunct.io.opening import open_table
from disjunct.io.read_options import ReadOptions
from disjunct.table.problem import Problem

BUNDLED = Path(__file__).parent / "files"


@dataclass(frozen=True)
class Entry:
    path: Path
    target: str | None
    positive: str | None
    nominal: tuple[str, ...]

    def with_defaults(
        self, options: ReadOptions, named: NamedRoles
    ) -> tuple[ReadOptions, NamedRoles]:
        """The user's choices, completed by the entry's."""
        numeric = {name.strip() for names in options.numeric for name in names.split(",")}
        nominal = (*options.nominal, *(name for name in self.nominal if name not in numeric))
        if named.target in (None, self.target):
            usual = () if self.positive is None else (self.positive,)
            named = named._replace(target=self.target, positive=named.positive or usual)
        return replace(options, nominal=nominal), named

    def load(self) -> tuple[Loaded, Problem, int]:
        options, named = self.with_defaults(ReadOptions(), NamedRoles())
        with open_table(str(self.path), options) as raw:
            return load_problem(raw, options, named)


def read_catalogue(folder: Path = BUNDLED) -> dict[str, Entry]:
    path = folder / "datasets.json"
    if not path.is_file():
        raise DisjunctError(
            f"{folder} has no datasets.json. Add one such as "
            '{"churn": {"target": "left", "positive": "yes", "nominal": []}} for churn.csv.'
        )
    listed = read_json(path)
    with reporting_damage(path):
        return {
            name: Entry(
                path=folder / entry.get("file", f"{name}.csv"),
                target=entry.get("target"),
                positive=None if entry.get("positive") is None else str(entry["positive"]),
                nominal=tuple(entry.get("nominal", ())),
            )
            for name, entry in listed.items()
        }
