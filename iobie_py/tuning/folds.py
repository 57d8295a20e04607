"""Fine-tune the encoder that a model keeps, and one for each fold, whose scores teach the CRFs."""

import hashlib
import shutil

from iobie_py.encoder.runtime import Encoder, Reading
from iobie_py.encoder.windows import Splitter
from iobie_py.knowledge.cache import code_digest
from iobie_py.parallel import ordered_map, resolved, stop_workers
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.settings import FeatureSet
from iobie_py.training.cross_fitting import Progress, assign_folds
from iobie_py.tuning.examples import Passage, passages
from iobie_py.tuning.exporting import trunk_graph
from iobie_py.tuning.fitting import Course, accelerator, advance
from iobie_py.tuning.network import ROUND, Trunk
from iobie_py.tuning.pretrained import fetch
from iobie_py.tuning.workspace import workspace

_FEWEST_EPOCHS = 3


class Tuner:
    """Fetches the encoder when made, so that a wrong name is found out before any work."""

    def __init__(self, name: str, settings: FeatureSet) -> None:
        self._settings = settings
        self._pretrained, self._tokenizer, most = fetch(name)
        self._window = min(settings.encoder.window, most) // ROUND * ROUND

    def tune(
        self, gold: Annotations, seed: int, jobs: int | str, progress: Progress
    ) -> tuple[Encoder, Reading]:
        """The encoder of the whole corpus, and a reading of it by those that had not seen it."""
        settings, tokens = self._settings.encoder, gold.spans.tokens
        folds = assign_folds(tokens, settings.folds, seed)
        splitter = Splitter(self._tokenizer, self._window, settings.hints)
        examples = passages(gold, folds, splitter, self._settings)
        outputs = _outputs(gold, examples)
        epochs = min(settings.epochs, max(settings.budget // len(tokens), _FEWEST_EPOCHS))
        cores = jobs if isinstance(jobs, int) else int(resolved(None))
        # The folds' encoders together take as long as the whole one, for each fold but one.
        workers = 1 if accelerator() else min(cores, settings.folds)
        with workspace(self._digest(examples, outputs, seed)) as folder:
            course = Course(folder, examples, outputs, settings, epochs, seed, cores // workers)
            self._train(course, workers, progress)
            *held_out, whole = (
                Encoder(
                    self._tokenizer,
                    self._window,
                    list(settings.hints),
                    {name: course.graph(number, name).read_bytes() for name in ("trunk", *outputs)},
                )
                for number in range(settings.folds + 1)
            )
        return whole, Reading(tokens, held_out, folds)

    def _train(self, course: Course, workers: int, progress: Progress) -> None:
        numbers = range(course.settings.folds, -1, -1)  # the longest task first
        start = min(map(course.epochs_done, numbers))
        if start > course.epochs:
            return
        label = "Encoder" + f", resumed after epoch {start}" * (start > 0)
        if start == 0:  # better to fail now than after the last epoch
            trunk_graph(Trunk(self._pretrained, 0), len(course.settings.hints))
        self._pretrained.save_pretrained(course.unfinished)
        for epoch in range(start, course.epochs + 1):
            progress(label, epoch, course.epochs + 1)
            due = [(number,) for number in numbers if course.epochs_done(number) == epoch]
            list(ordered_map(advance, due, workers, (course,)))
        progress(label, course.epochs + 1, course.epochs + 1)
        if workers > 1:
            stop_workers()  # they hold gigabytes that the CRFs have no use for
        shutil.rmtree(course.unfinished)

    def _digest(self, examples: list[Passage], outputs: dict[str, int], seed: int) -> str:
        """Of everything that decides the result, this package's code included."""
        digest = hashlib.sha256(repr((self._settings.encoder, outputs, seed)).encode())
        for passage in examples:
            arrays = (
                *passage.windows,
                passage.tags,
                passage.classes,
                passage.mentions,
                passage.others,
            )
            for array in *arrays, *(a for pairs in passage.pairs.values() for a in pairs):
                digest.update(repr((passage.fold, array.shape)).encode() + array.tobytes())
        for weights in self._pretrained.state_dict().values():
            digest.update(weights.numpy().tobytes())
        digest.update(code_digest("iobie_py.tuning").encode())
        return digest.hexdigest()[:32]


def _outputs(gold: Annotations, examples: list[Passage]) -> dict[str, int]:
    knowledge = gold.spans.knowledge
    taught = {head for p in examples for head, pairs in p.pairs.items() if len(pairs.positives)}
    labels = {"links": 1, "relations": knowledge.trained_properties}
    outputs = {"tokens": examples[0].tags.shape[1], "spans": knowledge.trained_classes}
    return outputs | {head: count for head, count in labels.items() if head in taught}
