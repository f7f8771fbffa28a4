"""Compares the lasso path on HDL with adelie's, in objective and in wall time on one thread."""

import time

import adelie
import numpy as np
from mice import Mice, column, read_table

REPEATS = 3
PROBLEM = "--trait HDL --correction none --threads 1"


def main() -> None:
    """epiloom's time is the whole command's, files and report included; adelie's is its solver's alone."""
    mice = Mice.from_arguments(__doc__)
    x, y = mice.regression("HDL")
    x = np.asfortranarray(x[:, x.std(axis=0) > 0])
    x /= x.std(axis=0)
    # A fixed lambda is reached along the usual path, with no cross-validation.
    least = 0.01 * (1 + 1e-9) * np.abs(x.T @ y).max() / len(y)
    ours = min(mice.assoc("lasso", f"{PROBLEM} --lambda {least}") for _ in range(REPEATS))
    path = read_table(mice.work / "path.tsv")
    lambdas, times = column(path, "lambda"), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        state = adelie.grpnet(x, adelie.glm.gaussian(y), lmda_path=lambdas, early_exit=False, progress_bar=False)
        times.append(time.perf_counter() - start)
    betas = state.betas.toarray()
    theirs = ((y - betas @ x.T) ** 2).mean(axis=1) / 2 + lambdas * np.abs(betas).sum(axis=1)
    excess = column(path, "objective") - theirs
    print(f"{len(lambdas)} lambdas: epiloom {ours:.2f} s, adelie {adelie.__version__} {min(times):.2f} s")
    print(f"epiloom's objective less adelie's: from {excess.min():.1e} to {excess.max():.1e}")
    print(f"last objective {path[-1]['objective']} against {theirs[-1]:.12f}")
    print(f"largest duality gap {column(path, 'gap').max():.1e}")


if __name__ == "__main__":
    main()
