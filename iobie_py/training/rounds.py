"""Train every round on the out-of-fold results of the round before."""

from collections.abc import Callable
from dataclasses import replace

from iobie_py.config import FeatureSet
from iobie_py.pipeline.parameters import Parameters
from iobie_py.pipeline.rounds import Round, linked_results, recall_individuals
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import Batch, Mode, View
from iobie_py.training.coreference import fit_coreference
from iobie_py.training.cross_fitting import CrossFitter
from iobie_py.training.joint import fit_joint
from iobie_py.training.mentions import fit_mentions
from iobie_py.training.proposals import fit_proposals
from iobie_py.training.qualifiers import fit_qualifiers
from iobie_py.training.relations import fit_relations

# Found mentions teach the mistakes that extraction will meet; gold ones hold every example.
_MODES = Mode.TEXT, Mode.BOUNDARIES, Mode.ENTITIES


def fit_parameters(
    batch: Batch,
    settings: FeatureSet,
    round_count: int,
    mode: Mode,
    fitter: CrossFitter,
    report: Callable[[View, Results], None],
) -> Parameters:
    """`report` gets the out-of-fold results in `mode`: of each round, then of joint inference."""
    tokens, proposed = fit_proposals(batch, settings.tokens, fitter)
    views = {
        own: View(batch, own, batch.annotations.spans if own.has_spans else proposed)
        for own in (*_MODES, mode)
    }
    first, results = fit_round(dict.fromkeys(views.values()), settings, fitter)
    rounds, stages = [first], [results[views[mode]]]
    for number in range(2, round_count + 1):
        if all(map(rounds[-1].changes_nothing, views)):  # nor could this one, then
            rounds.append(rounds[-1])
        else:
            fitter = replace(fitter, stage=f"Round {number}", iterative=True)
            later, results = fit_round(dict(results), settings, fitter)
            rounds.append(later)
        stages.append(results[views[mode]])
    qualifiers = None
    if len(batch.knowledge.trained_qualifiers):
        qualifier_fitter = replace(fitter, stage="After the rounds")
        qualifiers, found = fit_qualifiers(
            views[mode], stages[-1], settings.qualifiers, qualifier_fitter
        )
        stages[-1] = replace(stages[-1], qualifiers=found)
    joint, results = fit_joint(results, first, settings, replace(fitter, stage="Joint factors"))
    for stage in *stages, results[views[mode]]:
        report(views[mode], stage)
    parameters = Parameters(tokens, rounds, joint, qualifiers=qualifiers)
    if Mode.MENTIONS not in views:
        _borrow_decisions(parameters)
    return parameters


def fit_round(
    previous: dict[View, Results | None], settings: FeatureSet, fitter: CrossFitter
) -> tuple[Round, dict[View, Results]]:
    """The steps of `run_round`, each fitted on all the views and then applied out of fold."""
    mentions, scored = fit_mentions(previous, settings, fitter)
    tables = {view: found.mentions for view, found in scored.items()}
    for table in tables.values():
        recall_individuals(table)
    coreference, chains = fit_coreference(tables, settings.coreference, fitter)
    grouped = {view: linked_results(view, scored[view], *chains[view]) for view in scored}
    relations, results = fit_relations(grouped, settings, fitter)
    return Round(mentions, coreference, relations), results


def _borrow_decisions(parameters: Parameters) -> None:
    """Given mentions are chained as given boundaries are, and related as given entities are."""
    for own in parameters.rounds:
        for choices in own.coreference.decisions, own.coreference.sieves:
            if Mode.BOUNDARIES in choices:
                choices[Mode.MENTIONS] = choices[Mode.BOUNDARIES]  # type: ignore[assignment]
        for decisions in own.mentions.decisions, own.relations.decisions:
            decisions[Mode.MENTIONS] = decisions[Mode.ENTITIES]
    joint = parameters.joint.decisions
    coreference = joint[Mode.BOUNDARIES].coreference
    joint[Mode.MENTIONS] = replace(joint[Mode.ENTITIES], coreference=coreference)
