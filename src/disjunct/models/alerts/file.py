"""An alert list's part of a model file."""

from disjunct._files import Json
from disjunct.models.alerts.alert_list import AlertList
from disjunct.models.alerts.model import Added, AlertModel
from disjunct.models.file import Probability, Weight, as_array
from disjunct.models.model import Model
from disjunct.models.rule_list.file import SavedCondition, SavedRuleList, saved_rule, to_rule


class SavedAlerts(SavedRuleList):
    rules: list[list[SavedCondition]]
    rates: list[Probability]  # from rule 0 on
    added: tuple[list[Weight], list[Weight]]
    flags_any: bool

    @classmethod
    def fields_of(cls, model: Model) -> Json:
        assert isinstance(model, AlertModel)
        return super().fields_of(model) | {
            "rules": [saved_rule(rule) for rule in model.rules],
            "rates": model.scorer.rates,
            "added": model.added,
            "flags_any": model.flags_any,
        }

    def to_model(self) -> AlertModel:
        fields = self.common_fields()
        rules = tuple(to_rule(rule, fields["schema"]) for rule in self.rules)
        return AlertModel(
            scorer=AlertList(rules, as_array(self.rates, len(rules) + 1), self.n_given),
            threshold=self.threshold,
            audit=self.audit.to_audit(len(rules)),
            coverage=self.coverage.to_coverage(len(rules)),
            base_rate=self.base_rate,
            added=Added(*as_array(self.added, 2, len(rules))),
            flags_any=self.flags_any,
            **fields,
        )
