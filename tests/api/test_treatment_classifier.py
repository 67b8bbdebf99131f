"""TreatmentClassifier: each tree treatment, calibrated and saved."""

import numpy as np
import pytest
from samples import customers, noise, split_off

from disjunct import TreatmentClassifier, load_model, save_model
from disjunct.models.treatments import TREES

X, y = split_off(customers())


@pytest.mark.slow
@pytest.mark.parametrize("treatment", TREES)
def test_each_treatment_learns_and_survives_saving(treatment, tmp_path, recwarn):
    model = TreatmentClassifier(treatment).fit(X, y)
    new_x, new_y = split_off(customers(1_000, seed=1))
    probabilities = model.predict_proba(new_x)
    assert probabilities[new_y == "yes", 1].mean() > probabilities[new_y == "no", 1].mean() + 0.1
    assert probabilities[:, 1].mean() == pytest.approx(0.22, abs=0.06)
    assert ((model.predict(new_x) == "yes") == (probabilities[:, 1] > model.threshold_)).all()
    assert ("holds its training rows" in "".join(str(w.message) for w in recwarn)) == (
        treatment == "hybrid"
    )
    save_model(model, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict_proba(new_x), probabilities)
    assert (loaded.export("csv"), loaded.get_params()) == (model.export("csv"), model.get_params())


def test_the_positive_class_may_sort_first():
    swapped = y.map({"yes": "a", "no": "b"})
    model, usual = TreatmentClassifier().fit(X, swapped), TreatmentClassifier().fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(X)[:, 0], usual.predict_proba(X)[:, 1])
    assert ((model.predict(X) == "a") == (usual.predict(X) == "yes")).all()


@pytest.mark.parametrize(
    "treatment", ["smote", "smote_enn", "random_over", "random_under", "weighted"]
)
def test_probabilities_refer_to_the_real_balance(treatment):
    data, labels = noise(2_000, 0.05)
    model = TreatmentClassifier(treatment).fit(data, labels)
    for rows in (data, noise(2_000, 0.05, seed=1)[0]):
        assert model.predict_proba(rows)[:, 1].mean() == pytest.approx(0.05, abs=0.015)
