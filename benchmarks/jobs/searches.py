"""The subset search against R's leaps, and the network searches."""

import json
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

from benchmarks.job import Job

# scikit-learn cannot stop L-BFGS early, so for the timing neither do we.
NO_STOPPING = {"max_iter": 200, "n_iter_no_change": 200}
# leaps reorders the columns when some are dependent, so the answer goes by name.
LEAPS = """
arguments <- commandArgs(TRUE)
table <- as.matrix(read.csv(arguments[1], header = FALSE))
k <- as.integer(arguments[2])
X <- table[, -1]
colnames(X) <- seq_len(ncol(X)) - 1
invisible(loadNamespace("leaps"))
start <- Sys.time()
fit <- leaps::regsubsets(X, table[, 1], nvmax = k, really.big = TRUE)
seconds <- as.numeric(Sys.time() - start, units = "secs")
chosen <- summary(fit)$which[k, -1]
cat("\\n[", seconds, ", [", paste(names(which(chosen)), collapse = ","), "]]\\n")
"""


def correlated(rows, columns, step=1):
    """Columns that share a few factors, and a target made of one in `step` of them."""
    import numpy as np

    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 6))
    X = factors @ rng.normal(size=(6, columns)) + rng.normal(size=(rows, columns))
    signal = X[:, ::step] @ rng.normal(size=columns)[::step]
    return X, signal + 0.3 * signal.std() * rng.normal(size=rows)


def tall(rows):
    return correlated(rows, 44, step=2)


def untidy(rows):
    """The tall table with four duplicate and two constant columns added."""
    import numpy as np

    X, y = tall(rows)
    return np.column_stack([X, X[:, [3, 11, 20, 37]], np.ones((rows, 2))]), y


def curved(rows, columns=5):
    import numpy as np

    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] + X[:, 4]
    return X, y + 0.1 * rng.normal(size=rows)


def r2_of(data, columns):
    """Copies of a column are equally good, so optima are compared by their fit."""
    import numpy as np

    X, y = data
    A = np.column_stack([np.ones(len(X)), X[:, columns]])
    return round(float(1 - np.var(y - A @ np.linalg.lstsq(A, y)[0]) / y.var()), 9)


def best_subset(data, n_terms, n_jobs=None):
    from skqspr.linear_model import BestSubsetRegressor, ToplissCostelloWarning

    with warnings.catch_warnings(action="ignore", category=ToplissCostelloWarning):
        model = BestSubsetRegressor(n_terms, n_best=1, n_jobs=n_jobs).fit(*data)
    return round(model.r2_, 9)


def every_size(data, n_terms):
    """leaps finds the best subset of every size up to the one asked for."""
    return [best_subset(data, size) for size in range(1, n_terms + 1)][-1]


def leaps(data, n_terms):
    import numpy as np

    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "table.csv"), Path(folder, "search.R")
        np.savetxt(table, np.column_stack(data[::-1]), delimiter=",")
        script.write_text(LEAPS)
        command = ["Rscript", script, table, str(n_terms)]
        done = subprocess.run(command, capture_output=True, check=True)
    seconds, columns = json.loads(done.stdout.splitlines()[-1])
    return seconds, r2_of(data, columns)


def mlp_search(data):
    from skqspr.neural_network import MLPSearchRegressor

    MLPSearchRegressor(**NO_STOPPING, random_state=0).fit(*data)


def subset_mlp(data, n_subsets):
    from skqspr import MLPSearchRegressor, SubsetMLPRegressor

    with warnings.catch_warnings(action="ignore"):
        search = MLPSearchRegressor(**NO_STOPPING)
        SubsetMLPRegressor(5, n_subsets, 0, mlp_search=search).fit(*data)


def hundred_mlps(data):
    from sklearn.neural_network import MLPRegressor

    X, y = (part[: round(0.8 * len(part))] for part in data)  # We hold a fifth out.
    with warnings.catch_warnings(action="ignore"):
        for seed in range(100):
            MLPRegressor(
                hidden_layer_sizes=(3 + seed % 9,),
                activation=("identity", "logistic", "tanh")[seed // 9 % 3],
                solver="lbfgs",
                max_iter=200,
                random_state=seed,
            ).fit(X, y)


def against_leaps(name, make, n_terms, sizes, target):
    return Job(
        f"BestSubsetRegressor, {name}",
        make,
        partial(every_size, n_terms=n_terms),
        usual=sizes[0],
        peer=partial(leaps, n_terms=n_terms),
        peer_name="R's leaps",
        target=target,
        sizes=sizes,
        same_answer=True,
        peer_times_itself=True,
    )


JOBS = [
    against_leaps("5 of 121", partial(correlated, columns=121), 5, (45,), 150),
    against_leaps("13 of 44", tall, 13, (1000, 10_000), 50),
    against_leaps("13 of 44 and copies", untidy, 13, (1000,), 10),
    Job(
        "BestSubsetRegressor, auto of 70",
        partial(correlated, columns=70),
        partial(best_subset, n_terms="auto"),
        usual=45,
        sizes=(45, 450),
    ),
    Job(
        "MLPSearchRegressor",
        curved,
        mlp_search,
        usual=45,
        peer=hundred_mlps,
        peer_name="100 MLPRegressor",
        target=8,
        sizes=(45, 450),
    ),
    Job(
        "SubsetMLPRegressor, 3 subsets",
        partial(curved, columns=30),
        partial(subset_mlp, n_subsets=3),
        usual=45,
        peer=lambda data: [hundred_mlps((data[0][:, :5], data[1])) for _ in range(3)],
        peer_name="300 MLPRegressor, no search",
        sizes=(45,),
    ),
    Job(
        "SubsetMLPRegressor, 300 subsets",
        partial(curved, columns=30),
        partial(subset_mlp, n_subsets=300),
        usual=45,
        sizes=(45, 450),
    ),
]
