"""One epoch of one encoder, from a checkpoint to the next, so that every run is a resumed one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from iobie_py.config import EncoderSettings
from iobie_py.output import atomic_output
from iobie_py.training.encoder.examples import Passage
from iobie_py.training.encoder.exporting import exported
from iobie_py.training.encoder.network import Network
from iobie_py.training.encoder.pretrained import open_encoder

_WARM_UP = 0.08  # of all steps
_HEAD_RATE = 4e-4


@dataclass(frozen=True)
class TuningRun:
    """What the encoders of one run share. Encoder `n` never sees the passages of fold `n`."""

    folder: Path
    passages: list[Passage]
    outputs: dict[str, int]
    settings: EncoderSettings
    epochs: int
    seed: int
    threads: int

    @property
    def unfinished(self) -> Path:
        """Holds the pretrained encoder and the checkpoints, for as long as they are needed."""
        return self.folder / "unfinished"

    def checkpoint(self, number: int, epoch: int) -> Path:
        return self.unfinished / f"{number}.{epoch}.pt"

    def graph(self, number: int, name: str) -> Path:
        return self.folder / f"{number}.{name}.onnx"

    def epochs_done(self, number: int) -> int:
        """Exporting counts as one more."""
        if all(self.graph(number, name).exists() for name in ("trunk", *self.outputs)):
            return self.epochs + 1
        done = (
            epoch for epoch in range(self.epochs + 1) if self.checkpoint(number, epoch).exists()
        )
        return max(done, default=0)


def accelerator() -> torch.device | None:
    return torch.accelerator.current_accelerator(check_available=True)


def advance(run: TuningRun, number: int) -> None:
    """Take an encoder through its next epoch or, after the last, export it."""
    done = run.epochs_done(number)
    threads = torch.get_num_threads()
    with torch.random.fork_rng():
        torch.set_num_threads(run.threads)
        torch.manual_seed(run.seed)
        pretrained = open_encoder(run.unfinished)
        network = Network(pretrained, run.outputs, run.settings.masking)
        state = torch.load(run.checkpoint(number, done), "cpu") if done else {}
        network.load_state_dict(state.get("weights", {}), strict=False)
        if done < run.epochs:
            state = _epoch(run, network, number, done, state.get("optimiser"))
            with atomic_output(run.checkpoint(number, done + 1)) as stream:
                torch.save(state, stream)
        else:
            for name, graph in exported(network, len(run.settings.hints)).items():
                with atomic_output(run.graph(number, name)) as stream:
                    stream.write(graph)
    torch.set_num_threads(threads)
    run.checkpoint(number, done).unlink(missing_ok=True)


def _epoch(
    run: TuningRun, network: Network, number: int, epoch: int, moments: Any
) -> dict[str, Any]:
    device, settings = accelerator() or torch.device("cpu"), run.settings
    network.to(device).train().reduced = _has_bfloat16(device)
    learned = {name: p for name, p in network.named_parameters() if p.requires_grad}
    rates = settings.learning_rate, _HEAD_RATE
    groups = [
        {"params": [p for name, p in learned.items() if name.startswith("trunk.") == in_trunk]}
        for in_trunk in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    if moments:
        optimiser.load_state_dict(moments)
    random = np.random.default_rng([run.seed, number, epoch])
    torch.manual_seed(int(random.integers(1 << 62)))
    batches = list(_batches([p for p in run.passages if p.fold != number], settings.batch, random))
    for step, chosen in enumerate(random.permutation(len(batches))):
        share = (epoch + (step + 0.5) / len(batches)) / run.epochs
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        loss = network.loss(batches[chosen], settings.relation_weight) / settings.batch
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(learned.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return {"weights": learned, "optimiser": optimiser.state_dict()}


def _batches(
    passages: Sequence[Passage], size: int, random: np.random.Generator
) -> Iterator[list[Passage]]:
    """Passages of like length, as padding costs as much as text."""
    widths = [passage.windows.pieces.shape[1] for passage in passages]
    batch, pieces = [], 0
    for row in np.argsort(widths * random.uniform(0.93, 1.07, len(widths))):
        batch.append(passages[row])
        if (pieces := pieces + passages[row].windows.pieces.size) >= size:
            yield batch
            batch, pieces = [], 0
    if batch:
        yield batch


def _has_bfloat16(device: torch.device) -> bool:
    """Where the hardware has it, it doubles the speed; emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
