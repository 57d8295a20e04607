"""The encoder and its heads. Training runs these modules, and extraction their ONNX exports."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from iobie_py.preprocess.encoder.windows import HINT_BUCKETS
from iobie_py.tasks.mentions.proposals import TAGS
from iobie_py.training.encoder.examples import PairExamples, Passage

ROUND = 16  # windows are padded to a multiple of this
_SPAN_SIZE, _PAIR_SIZE = 128, 256
_LENGTHS = [1, 2, 3, 4, 5, 7, 10, 15, 25, 40, 80]
_RARE = -4.0  # the log-odds at which a yes-or-no answer starts
_DROPOUT = 0.15
_LAYERS_READ = 3  # the last alone is too far given over to its pretraining task


class Trunk(nn.Module):
    """A pretrained encoder that is also told each word's hints, such as its case."""

    def __init__(self, pretrained: Any, masking: float) -> None:
        super().__init__()
        self.pretrained, self.masking = pretrained, masking
        # A corpus has few of the pieces, and moving only those would part them from the rest.
        vocabulary = pretrained.get_input_embeddings().requires_grad_(False)
        self.hints = nn.Embedding(HINT_BUCKETS + 1, vocabulary.embedding_dim)
        self.scale = float(vocabulary.weight.std())
        nn.init.zeros_(self.hints.weight)

    def forward(self, pieces: Tensor, hints: Tensor, mask: Tensor | None = None) -> Tensor:
        inputs = self.pretrained.get_input_embeddings()(pieces)
        if self.training:
            inputs = inputs * (torch.rand_like(inputs[..., :1]) >= self.masking)
        inputs = inputs + self.hints(hints).sum(dim=2) * (10 * self.scale)
        read = self.pretrained(inputs_embeds=inputs, attention_mask=mask, output_hidden_states=True)
        return torch.stack(read.hidden_states[-_LAYERS_READ:]).sum(dim=0) / 2


class TokenHead(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.tags = nn.Linear(width, layers * TAGS)

    def forward(self, states: Tensor) -> Tensor:
        return _log_odds(self.logits(states))

    def logits(self, states: Tensor) -> Tensor:
        scores: Tensor = self.tags(states).unflatten(1, (-1, TAGS))
        return scores


class SpanHead(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.parts = nn.Linear(width, 3 * _SPAN_SIZE)
        self.length = _Lengths(_SPAN_SIZE, 1)
        self.mention = _answers(_SPAN_SIZE, 1)
        self.classes = nn.Linear(3 * width, max(classes, 1))

    def forward(self, states: Tensor, first: Tensor, end: Tensor) -> Tensor:
        classes = _log_odds(self.classes(_described(states, first, end)))
        return torch.cat([self.is_mention(states, first, end), classes], dim=1)

    def is_mention(self, states: Tensor, first: Tensor, end: Tensor) -> Tensor:
        opening, closing, inside = self.parts(states).chunk(3, dim=1)
        edges = opening.index_select(0, first) + closing.index_select(0, end - 1)
        hidden = edges + _mean(inside, first, end) + self.length(end - first)
        scores: Tensor = self.mention(functional.gelu(hidden))
        return scores


class PairHead(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.roles = nn.Linear(3 * width, 4 * _PAIR_SIZE)
        self.trained_type = nn.Linear(3 * width, _PAIR_SIZE // 2)
        self.products = nn.Linear(_PAIR_SIZE + _PAIR_SIZE // 2, _PAIR_SIZE)
        self.between = nn.Linear(width, _PAIR_SIZE)
        self.gap = _Lengths(_PAIR_SIZE, 2)
        self.labels = _answers(_PAIR_SIZE, labels)

    def forward(
        self, states: Tensor, first: Tensor, end: Tensor, source: Tensor, target: Tensor
    ) -> Tensor:
        mentions = _described(states, first, end)
        as_source, as_target = self.roles(mentions).chunk(2, dim=1)
        one, one_factor = as_source.index_select(0, source).chunk(2, dim=1)
        other, other_factor = as_target.index_select(0, target).chunk(2, dim=1)
        trained_type = self.trained_type(mentions)
        alike = trained_type.index_select(0, source) * trained_type.index_select(0, target)
        low = torch.minimum(end[source], end[target])
        high = torch.maximum(low, torch.maximum(first[source], first[target]))
        hidden = one + other + self.products(torch.cat([one_factor * other_factor, alike], dim=1))
        hidden = hidden + _mean(self.between(states), low, high)
        hidden = hidden + self.gap(high - low, (source > target).long())
        scores: Tensor = self.labels(functional.gelu(hidden))
        return scores


class Network(nn.Module):
    """`outputs` has the number of layers of nesting, of classes, and of each pair head's labels."""

    def __init__(self, pretrained: Any, outputs: dict[str, int], masking: float) -> None:
        super().__init__()
        width = pretrained.config.hidden_size
        self.reduced = False  # whether the trunk computes in bfloat16
        self.trunk = Trunk(pretrained, masking)
        self.tokens = TokenHead(width, outputs["tokens"])
        self.spans = SpanHead(width, outputs["spans"])
        # Never asked at extraction: learning each token's class only makes for better vectors.
        self.token_classes = nn.Linear(width, outputs["spans"] + 1)
        self.pairs = nn.ModuleDict(
            {
                name: PairHead(width, outputs[name])
                for name in ("links", "relations")
                if name in outputs
            }
        )

    def loss(self, batch: Sequence[Passage], relation_weight: float) -> Tensor:
        """The negative log-likelihood of everything that is known of the passages."""
        total = torch.zeros((), device=self._device)
        for passage, states in zip(batch, self.states(batch), strict=True):
            states = functional.dropout(states, _DROPOUT, self.training)
            first, end, classes = self._tensor(passage.mentions).T
            tags = self.tokens.logits(states).flatten(0, 1)
            total = total + _misfit(tags, self._tensor(passage.tags).flatten())
            total = total + _misfit(self.token_classes(states), self._tensor(passage.classes))
            total = total + _misfit(self.spans.classes(_described(states, first, end)), classes)
            spans = torch.cat([torch.stack([first, end]), self._tensor(passage.others).T], dim=1)
            scores = self.spans.is_mention(states, *spans)[:, 0]
            total = total + functional.softplus(scores).sum() - scores[: len(first)].sum()
            for name, pairs in passage.pairs.items():
                if name in self.pairs and len(pairs.bag):
                    weight = relation_weight if name == "relations" else 1
                    total = total + weight * self._pair_loss(name, pairs, states, first, end)
        return total

    def _pair_loss(self, head: str, pairs: PairExamples, *inputs: Tensor) -> Tensor:
        source, target, bag, positives = map(self._tensor, pairs)
        odds = self.pairs[head](*inputs, source, target).clamp(-30, 30).exp()
        pooled = odds.new_zeros(pairs.bag.max() + 1, odds.shape[1]).index_add(0, bag, odds)
        loss: Tensor = pooled.log1p().sum() - pooled[positives[:, 0], positives[:, 1]].log().sum()
        return loss

    def states(self, batch: Sequence[Passage]) -> list[Tensor]:
        """For each passage, a vector for each token."""

        def padded(parts: list[Any]) -> Tensor:
            rows = [row for part in parts for row in self._tensor(part)]
            # The processor compiles a kernel for each shape, so there are to be few shapes.
            spare = rows[0].new_zeros(-(-widest // ROUND) * ROUND, *rows[0].shape[1:])
            return nn.utils.rnn.pad_sequence([*rows, spare], batch_first=True)[:-1]

        pieces = [passage.windows.pieces for passage in batch]
        hints = [passage.windows.hints for passage in batch]
        widest = max(own.shape[1] for own in pieces)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self.reduced):
            states = self.trunk(padded(pieces), padded(hints), padded([p >= 0 for p in pieces]))
        states = states.float()
        return [
            own[:, : windows.pieces.shape[1]].flatten(0, 1)[self._tensor(windows.words)].mean(dim=1)
            for own, (_, windows, *_) in zip(states.split([*map(len, pieces)]), batch, strict=True)
        ]

    @property
    def _device(self) -> torch.device:
        return self.tokens.tags.weight.device

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self._device)


class _Lengths(nn.Module):
    """A vector for each rough number of tokens, of each kind."""

    def __init__(self, size: int, kinds: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(kinds * (len(_LENGTHS) + 1), size)
        nn.init.normal_(self.vectors.weight, std=0.2)

    def forward(self, length: Tensor, kind: Tensor | int = 0) -> Tensor:
        rough = (length[:, None] >= torch.tensor(_LENGTHS, device=length.device)).sum(dim=1)
        vectors: Tensor = self.vectors(rough + kind * (len(_LENGTHS) + 1))
        return vectors


def _answers(size: int, count: int) -> nn.Linear:
    layer = nn.Linear(size, count)
    nn.init.constant_(layer.bias, _RARE - torch.tensor(count).log().item() / 2)
    return layer


def _mean(states: Tensor, first: Tensor, end: Tensor) -> Tensor:
    running = functional.pad(states.cumsum(dim=0), (0, 0, 1, 0))
    sums = running.index_select(0, end) - running.index_select(0, first)
    return sums / (end - first).clamp(min=1)[:, None]


def _described(states: Tensor, first: Tensor, end: Tensor) -> Tensor:
    edges = states.index_select(0, first), states.index_select(0, end - 1)
    return torch.cat([*edges, _mean(states, first, end)], dim=1)


def _misfit(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, ignore_index=-1, reduction="sum")


def _log_odds(logits: Tensor) -> Tensor:
    chances = logits.softmax(dim=-1).clamp(1e-6, 1 - 1e-6)
    return chances.log() - (1 - chances).log()
