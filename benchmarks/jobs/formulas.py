"""Formula descriptors and the models that are built on them."""

from functools import cache, partial

import skqspr
from benchmarks import inputs, peers
from benchmarks.job import Job


def transform(name, formulas):
    return getattr(skqspr, name)().transform(formulas)


def element_fractions(formulas):
    return skqspr.ElementCountTransformer(normalize=True).transform(formulas)


@cache
def pretrained():
    return skqspr.load_pretrained("melting_point")


def fit_and_predict(model, data):
    return model.fit(*data).predict(data[0])


def paper_model_by_hand(data):
    features = peers.element_fractions(data[0]).astype("float32")
    for _ in range(4):
        net = peers.plain_skorch(features.shape[1], (46,), epochs=200)
        net.set_params(batch_size=128)
        fit_and_predict(net, (features, data[1].astype("float32")[:, None]))


describe = partial(Job, make=inputs.formulas)
fractions = {"peer": peers.element_fractions, "peer_name": "ElementFraction"}
magpie = {"peer": peers.magpie, "peer_name": "Magpie", "peer_rows": 2000}
JOBS = [
    describe(
        "parse_formula",
        ours=lambda texts: [skqspr.parse_formula(text) for text in texts],
        usual=10_000,
        peer=peers.compositions,
        peer_name="pymatgen",
        peer_rows=10_000,
    ),
    Job(
        "ElementCountTransformer, Materials Project",
        lambda n: inputs.band_gaps(n)[0],
        element_fractions,
        usual=70_000,
        sizes=(1, 7000, 70_000),
        target=10,
        **fractions,
    ),
    Job(
        "ElementCountTransformer, superconductors",
        inputs.superconductors,
        element_fractions,
        usual=16_000,
        sizes=(16_000,),
        target=10,
        needs_folder=True,
        **fractions,
    ),
    describe(
        "ElectronConfigTransformer",
        ours=partial(transform, "ElectronConfigTransformer"),
        usual=100_000,
        target=10,
        peer_rows=100_000,
        **fractions,
    ),
    describe(
        "CompositionTransformer",
        ours=partial(transform, "CompositionTransformer"),
        usual=50_000,
        target=100,
        **magpie,
    ),
    describe(
        "pretrained predict",
        ours=lambda texts: pretrained().predict(texts),
        usual=50_000,
        sizes=(1, 50_000, 500_000),
        target=50,
        **magpie,
    ),
    describe(
        "pretrained assess",
        ours=lambda texts: pretrained().assess(texts),
        usual=50_000,
        **magpie,
    ),
    Job(
        "make_electron_config_model",
        inputs.band_gaps,
        lambda data: fit_and_predict(
            skqspr.make_electron_config_model("solubility", 0), data
        ),
        usual=1200,
        sizes=(100, 1200, 12_000),
        peer=paper_model_by_hand,
        peer_name="ElementFraction, plain skorch",
        peer_rows=1200,
    ),
]
