"""Fine-tune the encoder that a model keeps, and one for each fold, whose scores teach the CRFs."""

import hashlib
import shutil

from iobie_py.config import FeatureSet
from iobie_py.knowledge.loading.cache import code_digest
from iobie_py.parallel import ordered_map, resolved, stop_workers
from iobie_py.preprocess.encoder.runtime import Encoder, Encodings
from iobie_py.preprocess.encoder.windows import Splitter
from iobie_py.tables.annotations import Annotations
from iobie_py.training.cross_fitting import Progress, assign_folds
from iobie_py.training.encoder.epoch import TuningRun, accelerator, advance
from iobie_py.training.encoder.examples import Passage, passages
from iobie_py.training.encoder.exporting import trunk_graph
from iobie_py.training.encoder.network import ROUND, Trunk
from iobie_py.training.encoder.pretrained import fetch
from iobie_py.training.encoder.workspace import workspace

_FEWEST_EPOCHS = 3


class Tuner:
    """Fetches the encoder when made, so that a wrong name is found out before any work."""

    def __init__(self, name: str, settings: FeatureSet) -> None:
        self._settings = settings
        self._pretrained, self._tokenizer, most = fetch(name)
        self._window = min(settings.encoder.window, most) // ROUND * ROUND

    def tune(
        self, gold: Annotations, seed: int, jobs: int | str, progress: Progress
    ) -> tuple[Encoder, Encodings]:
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
            run = TuningRun(folder, examples, outputs, settings, epochs, seed, cores // workers)
            self._train(run, workers, progress)
            *held_out, whole = (
                Encoder(
                    self._tokenizer,
                    self._window,
                    list(settings.hints),
                    {name: run.graph(number, name).read_bytes() for name in ("trunk", *outputs)},
                )
                for number in range(settings.folds + 1)
            )
        return whole, Encodings(tokens, held_out, folds)

    def _train(self, run: TuningRun, workers: int, progress: Progress) -> None:
        numbers = range(run.settings.folds, -1, -1)  # the longest task first
        start = min(map(run.epochs_done, numbers))
        if start > run.epochs:
            return
        label = "Encoder" + f", resumed after epoch {start}" * (start > 0)
        if start == 0:  # better to fail now than after the last epoch
            trunk_graph(Trunk(self._pretrained, 0), len(run.settings.hints))
        self._pretrained.save_pretrained(run.unfinished)
        for epoch in range(start, run.epochs + 1):
            progress(label, epoch, run.epochs + 1)
            due = [(number,) for number in numbers if run.epochs_done(number) == epoch]
            list(ordered_map(advance, due, workers, (run,)))
        progress(label, run.epochs + 1, run.epochs + 1)
        if workers > 1:
            stop_workers()  # they hold gigabytes that the CRFs have no use for
        shutil.rmtree(run.unfinished)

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
        digest.update(code_digest("iobie_py.training.encoder").encode())
        return digest.hexdigest()[:32]


def _outputs(gold: Annotations, examples: list[Passage]) -> dict[str, int]:
    knowledge = gold.spans.knowledge
    taught = {head for p in examples for head, pairs in p.pairs.items() if len(pairs.positives)}
    labels = {"links": 1, "relations": knowledge.trained_properties}
    outputs = {"tokens": examples[0].tags.shape[1], "spans": knowledge.trained_classes}
    return outputs | {head: count for head, count in labels.items() if head in taught}
