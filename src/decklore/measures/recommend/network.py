"""A small neural network that weighs the evidence: one hidden layer, fitted with Adam."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.parts import Flags, Numbers

_UNITS = 48
_EPOCHS = 6
_BATCH = 2_048
_RATE, _DECAY = 0.01, 0.05
_MOST_DEVIATIONS = 6


@dataclass(frozen=True)
class Network:
    """It corrects the first feature, a guess at the log odds, so little training does no harm."""

    mean: Numbers
    deviation: Numbers
    hidden: Numbers
    """From the standardised features and a constant to the hidden units."""
    output: Numbers
    direct: Numbers
    """From the standardised features and a constant straight to the log odds."""

    @classmethod
    def untrained(cls) -> "Network":
        return cls(*[np.zeros(0, np.float32)] * 5)

    def chances(self, features: Numbers) -> Numbers:
        if not len(self.mean):
            return _logistic(features[:, 0])
        return self._forward(self._inputs(features), features[:, 0])[1]

    def gradients(
        self, inputs: Numbers, guesses: Numbers, labels: Flags, weights: Numbers
    ) -> list[Numbers]:
        """Of the weighted mean cross-entropy, by `hidden`, `output` and `direct`."""
        units, chances = self._forward(inputs, guesses)
        errors = (chances - labels) * weights / len(labels)
        hidden = (inputs.T * errors) @ (units > 0).astype(inputs.dtype) * self.output
        return [hidden, errors @ units, errors @ inputs]

    def _inputs(self, features: Numbers) -> Numbers:
        inputs = np.ones((len(features), len(self.mean) + 1), features.dtype)
        standard = (features - self.mean) / self.deviation
        np.clip(standard, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=inputs[:, :-1])
        return inputs

    def _forward(self, inputs: Numbers, guesses: Numbers) -> tuple[Numbers, Numbers]:
        units = np.maximum(inputs @ self.hidden, 0)
        return units, _logistic(guesses + units @ self.output + inputs @ self.direct)


def fit_network(features: Numbers, labels: Flags, weights: Numbers) -> Network:
    rng = np.random.default_rng(0)
    width = features.shape[1] + 1
    sample = features[:: len(features) // 50_000 + 1]
    network = Network(
        mean=sample.mean(axis=0),
        deviation=sample.std(axis=0) + 1e-3,
        hidden=rng.standard_normal((width, _UNITS), np.float32) * 0.5 / width**0.5,
        output=np.zeros(_UNITS, np.float32),
        direct=np.zeros(width, np.float32),
    )
    inputs, guesses = network._inputs(features), features[:, 0].copy()
    parameters = [network.hidden, network.output, network.direct]
    speeds, squares = ([np.zeros_like(part) for part in parameters] for _ in range(2))
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in np.array_split(rng.permutation(len(labels)), len(labels) // _BATCH + 1)
    ]
    for step, rows in enumerate(batches):
        rate = _RATE * (1 - step / len(batches))
        gradients = network.gradients(inputs[rows], guesses[rows], labels[rows], weights[rows])
        for part, gradient, speed, square in zip(
            parameters, gradients, speeds, squares, strict=True
        ):
            speed += 0.1 * (gradient - speed)
            square += 0.01 * (gradient * gradient - square)
            spread = np.sqrt(square / (1 - 0.99 ** (step + 1))) + 1e-9
            part -= rate * (speed / spread + _DECAY * part)
    return network


def _logistic(log_odds: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
