"""A neural network with one hidden layer, which corrects the log odds of the first guess.

It follows smooth mixes of many features, which boosted trees can only approach in steps.
"""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, expit


@dataclass(frozen=True)
class NetworkSettings:
    """The network's size, and how it is fitted by AdamW (Loshchilov and Hutter, 2019)."""

    hidden_units: int = 96
    """The width of the hidden layer."""
    initial_spread: float = 0.15
    """The standard deviation of the hidden layer's weights before fitting."""
    epochs: int = 8
    """The number of passes over the training rows."""
    batch_rows: int = 512
    """The number of rows in one step."""
    learning_rate: float = 0.006
    """The size of the first step. It falls evenly to 0 at the last."""
    weight_decay: float = 0.1
    """Each step shrinks the weights by this times the learning rate."""
    gradient_memory: float = 0.9
    """The part of the running mean of the gradient that each step keeps."""
    square_memory: float = 0.99
    """The part of the running mean of the squared gradient that each step keeps."""


SETTINGS = NetworkSettings()


@dataclass(frozen=True)
class Network:
    """Rectified linear units over standardised features, beside a linear term."""

    centres: FloatArray
    scales: FloatArray
    """Each feature is multiplied by this. It is 0 for one that never varied in training."""
    hidden: FloatArray
    """The weights from each input to each hidden unit."""
    output: FloatArray
    """The weights from each hidden unit to the result."""
    linear: FloatArray
    """The weights from each input straight to the result."""

    def predict(self, features: FloatArray) -> FloatArray:
        """Return the correction for each row of `features`."""
        return self._forward(self.inputs(features))[1]

    def inputs(self, features: FloatArray) -> FloatArray:
        """Standardise the features, compress their outliers, and add a constant column."""
        inputs = np.ones((len(features), len(self.linear)), self.linear.dtype)
        np.arcsinh((features - self.centres) * self.scales, out=inputs[:, :-1])
        return inputs

    def gradients(
        self, inputs: FloatArray, guesses: FloatArray, labels: FloatArray, weights: FloatArray
    ) -> tuple[FloatArray, ...]:
        """Return the gradients of the weighted log loss for `hidden`, `output` and `linear`."""
        units, corrections = self._forward(inputs)
        errors = (expit(guesses + corrections) - labels) * weights
        unit_errors = errors[:, None] * self.output * (units > 0)
        return inputs.T @ unit_errors, errors @ units, errors @ inputs

    def _forward(self, inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
        units = np.maximum(inputs @ self.hidden, 0)
        return units, units @ self.output + inputs @ self.linear


def fit_network(features: FloatArray, labels: FloatArray, weights: FloatArray) -> Network:
    """Fit a correction to the log odds that are in the first column of `features`."""
    rng, width = np.random.default_rng(0), features.shape[1] + 1
    varies = np.ptp(features, axis=0) > 0
    hidden = rng.normal(0, SETTINGS.initial_spread, (width, SETTINGS.hidden_units))
    network = Network(
        centres=features.mean(axis=0),
        scales=varies / features.std(axis=0).clip(1e-6),
        hidden=hidden.astype(np.float32),
        output=np.zeros(SETTINGS.hidden_units, np.float32),
        linear=np.zeros(width, np.float32),
    )
    inputs, parameters = network.inputs(features), (network.hidden, network.output, network.linear)
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    rows = np.concatenate([rng.permutation(len(labels)) for _ in range(SETTINGS.epochs)])
    batches = np.array_split(rows, len(rows) // SETTINGS.batch_rows + 1)
    for step, batch in enumerate(batches):
        rate = SETTINGS.learning_rate * (1 - step / len(batches))
        filled = 1 - SETTINGS.square_memory ** (step + 1)
        found = network.gradients(inputs[batch], features[batch, 0], labels[batch], weights[batch])
        for values, gradient, mean, square in zip(parameters, found, means, squares, strict=True):
            mean += (1 - SETTINGS.gradient_memory) * (gradient - mean)
            square += (1 - SETTINGS.square_memory) * (np.square(gradient) - square)
            values -= rate * (mean / np.sqrt(square / filled + 1e-12))
            values *= 1 - rate * SETTINGS.weight_decay
    return network
