"""What a fitted model does, in words."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from skqspr._walk import anatomy, readers

_MEMBERS = {
    "trees": "extremely randomized trees under a trimmed mean, half of which correct a "
    "ridge regression",
    "kernel": "ridge regression under a Laplacian kernel, with a learned weight for "
    "each column",
    "networks": "small fully connected neural networks",
}
_VIEWS = {"shares": "the element shares", "counts": "the fragment counts"}


def _consensus(step: Any) -> str:
    members = []
    for name, weight in step.member_weights_.items():
        learner, _, view = name.partition(" on ")
        where = f", on {_VIEWS.get(view, view)} alone" if view else ""
        if weight:
            members.append(
                f"{_MEMBERS.get(learner, learner)}{where} (weight {weight:.2f})"
            )
    mean = (
        f"a weighted mean of these learners: {'; '.join(members)}. Their weights come "
        "from their errors in an inner cross-validation. Columns are standardized and "
        "cut off at five deviations."
    )
    if hasattr(step, "classes_"):
        curve = "A logistic curve, fitted to held-out scores, gives the probabilities."
        return f"Each class's score is {mean} {curve}"
    scale = "as it is"
    if getattr(step, "transformer_", None) is not None:
        scale = "as its logarithm"
    elif getattr(step, "floor_", None) is not None:
        scale = f"as the square root of its excess over {step.floor_:.4g}"
    return f"The prediction is {mean} The target is learned {scale}."


def _function(step: Any) -> str:
    return f"Each value passes through {getattr(step.func, '__name__', 'a function')}."


_WORDS: dict[str, Callable[[Any], str] | str] = {
    "CompositionTransformer": "A formula is described by statistics of its elements' "
    "properties, taken by chemical role (cation, anion, central atom), and by rough "
    "estimates such as the cation's charge and the lattice energy.",
    "FormulaEncoder": "A formula is described by statistics of its elements' "
    "properties, taken by chemical role (cation, anion, central atom), by each "
    "element's share, and by a fixed neural network's estimates of its formation "
    "energy, volume and stiffness. That network was trained on computed and "
    "thermochemical tables.",
    "RDKitTransformer": "A molecule is described by RDKit's two-dimensional "
    "descriptors: mass, surface areas, calculated log P, shape indices and counts of "
    "groups.",
    "MoleculeEncoder": "A molecule is described by RDKit's two-dimensional "
    "descriptors, by how often it holds each small circular fragment (Morgan counts), "
    "and by a fixed graph network's estimates of fifteen physical properties and its "
    "last hidden layer. No compound is described by a network that has seen it.",
    "NetworkAnswers": "A graph neural network passes messages along the bonds, in four "
    "layers of 128 values an atom, and predicts fifteen properties from the atoms' sum "
    "and mean. It learned the measured values and the answers of an ensemble of such "
    "networks. Distances are measured on 24 principal axes of its last hidden layer.",
    "Head": "The prediction is the network's output for this property.",
    "MMCITransformer": "A molecule is described by connectivity indices of its graph, "
    "after Pogliani and de Julián-Ortiz, RSC Adv. 2014, doi:10.1039/C4RA06484D.",
    "MeasuredColumns": "Measured columns are used as they are given, and each category "
    "becomes a column of 0 and 1.",
    "BestSubsetRegressor": "The prediction is a linear equation, fitted by least "
    "squares. Its terms are the subset of the columns that a search found best.",
    "ConsensusRegressor": _consensus,
    "ConsensusClassifier": _consensus,
    "MorganTransformer": "A molecule is described by how often it holds each small "
    "circular fragment (Morgan counts).",
    "_formulas.Head": "A small fully connected neural network, which several "
    "properties share, gives the prediction. It learned the measured values, and the "
    "answers of a weighted mean of trees and kernel regressions for 100,000 made-up "
    "relatives of the training compounds. All of that was repeated in each fold.",
    "GraphNetworkRegressor": "A message-passing neural network reads the molecule's "
    "graph of atoms and bonds, and gives the prediction.",
    "FunctionTransformer": _function,
}


def _sentence(step: Any) -> str:
    name, module = type(step).__name__, type(step).__module__.rpartition(".")[2]
    words = _WORDS.get(f"{module}.{name}", _WORDS.get(name))
    if words is None:  # Every estimator's documentation starts by saying what it does.
        summary = (inspect.getdoc(type(step)) or "").partition("\n\n")[0]
        package = type(step).__module__.partition(".")[0]
        return f"{name}, from {package}: {' '.join(summary.split())}"
    return words if isinstance(words, str) else words(step)


def _leaves(step: Any) -> Iterator[Any]:
    if hasattr(step, "steps"):
        inner = [part for _, part in step.steps]
    else:
        inner = [
            e[1]
            for e in getattr(
                step, "transformers_", getattr(step, "transformer_list", ())
            )
        ]
    for part in inner:
        yield from _leaves(part)
    if not inner and hasattr(step, "fit"):
        yield step


def algorithm(model: Any) -> list[str]:
    """Return a sentence or two for each step that a row goes through."""
    layout = anatomy(model)
    steps = [leaf for step in layout.steps for leaf in _leaves(step)]
    steps = steps or [step for step, _ in readers(model) if step is not layout.learner]
    wrappers = [wrapper for wrapper, _ in layout.wrappers]
    return list(dict.fromkeys(map(_sentence, [*steps, layout.learner, *wrappers])))
