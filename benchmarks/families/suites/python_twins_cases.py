"""The cases of tuned_to, for python_twins.py: the arrays have their shapes, so the sizes are not passed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from cases import Case
from ceilings import Ceiling
from inputs import Data
from suites import tuned_to_cases as csharp


def twin(case: Case, kernel: str, arguments: list[Any]) -> Case:
    sizes = case.arguments[len(arguments) :]
    ceilings = [given_sizes(ceiling, sizes) for ceiling in case.ceilings]
    return replace(case, kernel=kernel, arguments=arguments, ceilings=ceilings, twin_of="tuned_to")


def given_sizes(ceiling: Ceiling, sizes: Sequence[int]) -> Ceiling:
    return replace(ceiling, run=lambda *arguments: ceiling.run(*arguments, *sizes))


def dense_relu(d: Data) -> Case:
    case = csharp.dense_relu(d)
    x, weights, bias, output, rows, _, units = case.arguments
    return twin(case, "dense_relu", [x.reshape(rows, -1), weights.reshape(units, -1), bias, output.reshape(rows, -1)])


def gemv(d: Data) -> Case:
    case = csharp.gemv(d)
    a, x, y, alpha, beta, rows, cols = case.arguments
    return twin(case, "gemv", [a.reshape(rows, cols), x, y, np.float32(alpha), np.float32(beta)])


def convolve(d: Data) -> Case:
    case = csharp.convolve(d)
    image, mask, result, width, height, radius = case.arguments
    arguments = [image.reshape(height, width), mask.reshape(2 * radius + 1, -1), result.reshape(height, width)]
    return twin(case, "convolve", arguments)


def nearest_centroid(d: Data) -> Case:
    case = csharp.nearest_centroid(d)
    points, centroids, labels, count, k, dims = case.arguments
    return twin(case, "nearest_centroid", [points.reshape(count, dims), centroids.reshape(k, dims), labels])


def softmax(d: Data) -> Case:
    case = csharp.softmax(d)
    logits, probabilities, rows, classes = case.arguments
    return twin(case, "softmax", [logits.reshape(rows, classes), probabilities.reshape(rows, classes)])


def tree_dot(d: Data) -> Case:
    case = csharp.tree_dot(d)
    a, b, result, _ = case.arguments
    return twin(case, "tree_dot", [a, b, result])


CASES = {
    "DenseRelu": dense_relu,
    "Gemv": gemv,
    "Convolve": convolve,
    "NearestCentroid": nearest_centroid,
    "Softmax": softmax,
    "TreeDot": tree_dot,
}
