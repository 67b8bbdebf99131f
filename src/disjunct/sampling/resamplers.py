"""The chains of resamplers that have names."""

import numpy as np

from disjunct.sampling.over import Adasyn, BorderlineSmote, ClassWeights, RandomOver, Smote
from disjunct.sampling.resampled import Resampled
from disjunct.sampling.steps import Chain, Resampling
from disjunct.sampling.under import (
    Enn,
    NeighbourhoodCleaning,
    OneSided,
    RandomUnder,
    Tomek,
)
from disjunct.table.table import Table

RESAMPLERS: dict[str, Chain] = {
    "random_over": (RandomOver(),),
    "random_under": (RandomUnder(),),
    "smote": (Smote(),),
    "tomek": (Tomek(),),
    "enn": (Enn(),),
    "smote_tomek": (Smote(), Tomek()),
    "smote_enn": (Smote(), Enn()),
    "borderline_smote": (BorderlineSmote(),),
    "adasyn": (Adasyn(),),
    "ncr": (NeighbourhoodCleaning(),),
    "oss": (OneSided(),),
    "weighted": (ClassWeights(),),
}


def resample(table: Table, chain: Chain, seed: int, jobs: int = 1) -> Resampled:
    random = np.random.default_rng(seed)
    return Resampling(table, lambda _: random, jobs).rows(chain)
