"""Write files whole or not at all, and read and write versioned JSON."""

import json
import math
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from disjunct._stopping import on_stop
from disjunct.errors import DisjunctError

PathLike = str | os.PathLike[str]
Json = dict[str, Any]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    target = Path(path)
    require_writable(target)
    try:
        if _is_device(target):
            yield target
        else:
            with _by_way_of_scratch(target.resolve()) as scratch:
                yield scratch
    except OSError as error:
        raise DisjunctError(
            f"Cannot write {path}: {error.strerror or error}. Earlier results are unchanged. "
            "Free some space or choose another place."
        ) from error


@contextmanager
def _by_way_of_scratch(target: Path) -> Iterator[Path]:
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    target.parent.mkdir(parents=True, exist_ok=True)

    def remove_scratch() -> None:
        if os.access(scratch, os.F_OK):
            scratch.unlink()

    with on_stop(remove_scratch):
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            remove_scratch()


def write_together(files: dict[Path, str | bytes]) -> None:
    """Write every file before any replaces its predecessor."""
    with ExitStack() as stack:
        for path, content in files.items():
            encoded = content.encode() if isinstance(content, str) else content
            stack.enter_context(replacing(path)).write_bytes(encoded)


def refuse_to_overwrite(
    outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]
) -> None:
    sources = [Path(source) for source in inputs if source is not None and Path(source).is_file()]
    for output in outputs:
        if (
            output is not None
            and Path(output).exists()
            and any(map(Path(output).samefile, sources))
        ):
            raise DisjunctError(f"{output} is an input of this command.", "Choose another {out}.")


def require_writable(path: Path) -> None:
    """Fail before long work, and not after it, if its result could not be written here."""
    if path.is_dir():
        raise DisjunctError(f"Cannot write {path}: it is a folder. Give a file name.")
    if _is_device(path):
        return
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise DisjunctError(
            f"Cannot write {path}: it is read-only. Allow writing, or choose another name."
        )
    folder = next(filter(Path.exists, path.resolve().parents))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        cause = "is read-only for you" if folder.is_dir() else "is not a folder"
        raise DisjunctError(f"Cannot write {path}: {folder} {cause}. Choose another place.")


def _is_device(path: Path) -> bool:
    """A device or a pipe, which is written in place. Folders have been refused before this."""
    return path.exists() and not path.is_file()


def jsonable(value: Any) -> Any:
    """Plain Python values, with null for every undefined figure."""
    if type(value) in (str, int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        simple = value.dtype.kind in "iub" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if simple else jsonable(value.tolist())
    if isinstance(value, msgspec.Struct):
        return jsonable(msgspec.to_builtins(value, enc_hook=jsonable))
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(document: Json | msgspec.Struct) -> str:
    """One line per top-level key: compact, yet easy to scan."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in jsonable(document).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DisjunctError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except RecursionError as error:
        raise damaged(path, "its nesting is too deep") from error
    except ValueError as error:
        raise damaged(path, error) from error


def damaged(path: PathLike, cause: object) -> DisjunctError:
    reason = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause)
    return DisjunctError(f"{path} is damaged ({reason[:200]}). Restore it, or make it again.")


@contextmanager
def reporting_damage(path: PathLike) -> Iterator[None]:
    """Report whatever goes wrong while unpacking a document as damage to its file."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise damaged(path, error) from error
