"""LightGBM's trees as arrays, so that scoring a deck need not import it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decklore.measures.recommend.arrays import FloatArray, Ids


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one sequence. A leaf leads to itself."""

    roots: Ids
    depth: int
    feature: Ids
    threshold: FloatArray
    children: Ids
    """Two for each node: where values up to its threshold go, and where higher ones do."""
    value: FloatArray
    names: NDArray[np.str_]
    gains: FloatArray
    """For each of the features' `names`, how much its splits lowered the training loss."""

    @classmethod
    def from_dump(cls, trees: list[dict[str, Any]], names: list[str]) -> "Trees":
        """From the `tree_info` of `Booster.dump_model`."""
        nodes = [(tree["tree_structure"], 0) for tree in trees]
        children, gains = [], np.zeros(len(names))
        # The list grows as it is read, so this walks every tree breadth first.
        for number, (node, depth) in enumerate(nodes):
            if "leaf_value" in node:
                children += [number, number]
            else:
                children += [len(nodes), len(nodes) + 1]
                nodes += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
                gains[node["split_feature"]] += node["split_gain"]
        return cls(
            roots=np.arange(len(trees)),
            depth=max((depth for _, depth in nodes), default=0),
            feature=np.array([node.get("split_feature", 0) for node, _ in nodes], np.int64),
            threshold=np.array([node.get("threshold", 0) for node, _ in nodes], float),
            children=np.array(children, np.int64),
            value=np.array([node.get("leaf_value", 0) for node, _ in nodes], float),
            names=np.array(names, str),
            gains=gains,
        )

    def predict(self, features: FloatArray) -> FloatArray:
        """The sum of the trees, for each row of `features`."""
        values, starts = features.ravel(), np.arange(0, features.size, features.shape[1])[:, None]
        nodes = np.tile(self.roots, (len(features), 1))
        for _ in range(self.depth):
            is_higher = values.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + is_higher)
        return np.asarray(self.value.take(nodes).sum(axis=1))
