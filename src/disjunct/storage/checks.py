"""Unpack the parts of a saved model. A ValueError from here is reported as damage."""

from typing import Any

import numpy as np
from msgspec.structs import asdict

from disjunct.rules.trust import Audit
from disjunct.storage.model_schema import AuditV1


def require(condition: Any, complaint: str) -> None:
    if not np.all(condition):
        raise ValueError(complaint)


def as_array(values: Any, *shape: int) -> Any:
    return None if values is None else np.array(values, np.float64).reshape(shape)


def audit_from(saved: AuditV1, size: int) -> Audit:
    audit = Audit(**{name: as_array(each, size) for name, each in asdict(saved).items()})
    return audit._replace(trust=audit.trust.astype(np.int64))
