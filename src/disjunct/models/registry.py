"""From a treatment's name to its learner. A kind's code is imported only when it is used."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from disjunct.models.learner import Learner
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import SAMPLERS, for_treatment, recipe_of
from disjunct.policy.binding import with_own_names
from disjunct.sampling.resamplers import RESAMPLERS
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem

MakeLearner = Callable[[str, FitSpec, Problem], Learner]  # from a name in `Kind.learners`


@dataclass(frozen=True)
class Treatment:
    name: str
    summary: str
    chain: Chain
    learner: Learner
    family: str  # the learner's name in a verdict
    alone: str | None = None  # if it rebalances: the treatment that is the same but for that

    @property
    def search_passes(self) -> float:
        return sum(step.search for step in self.chain) + self.learner.search_passes()

    def after(self, sampler: str) -> "Treatment":
        """The same learner, on the rows that this sampler gives."""
        name = f"{self.name}+{sampler}"
        return replace(
            self,
            name=name,
            summary=f"{SAMPLERS[sampler]}; {self.summary}",
            chain=RESAMPLERS[sampler],
            learner=replace(self.learner, spec=replace(self.learner.spec, treatment=name)),
            alone=self.name,
        )


def make_treatment(name: str, spec: FitSpec, problem: Problem) -> Treatment:
    """The treatment of this name, with whichever of the spec's settings it takes."""
    recipe = recipe_of(name)
    if spec.policy is not None:
        policy = with_own_names(spec.policy, problem.table.schema, problem.not_features)
        spec = replace(spec, policy=policy)
    make_learner = _learner_maker(recipe.kind.name)
    learner = make_learner(recipe.learner, for_treatment(spec, name), problem)
    learner = replace(learner, amount=problem.amount)
    family = recipe.kind.family or recipe.learner
    if recipe.sampler is None:
        return Treatment(name, recipe.summary, (), learner, family)
    chain = RESAMPLERS[recipe.sampler]
    return Treatment(name, recipe.summary, chain, learner, family, alone=recipe.learner)


def with_learners(chosen: list[Treatment], learners: list[Treatment]) -> list[Treatment]:
    """Add each learner, alone and after each way of rebalancing that it can take."""
    by_name = {treatment.name: treatment for treatment in chosen}
    for alone in learners:
        rebalanced = [alone.after(sampler) for sampler in alone.learner.rebalancers()]
        by_name |= {treatment.name: treatment for treatment in (alone, *rebalanced)}
    return list(by_name.values())


def _learner_maker(kind: str) -> MakeLearner:
    if kind == "tree":
        from disjunct.models.tree import learner as tree

        return tree.make_learner
    if kind == "scorecard":
        from disjunct.models.scorecard import learner as scorecard

        return scorecard.make_learner
    if kind == "alerts":
        from disjunct.models.alerts import learner as alerts

        return alerts.make_learner
    from disjunct.models.sklearn import learner as sklearn

    return sklearn.make_learner
