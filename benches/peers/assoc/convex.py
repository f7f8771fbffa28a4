"""Compares the objectives of `fused` and of the three forms of `gflasso` with cvxpy's, on one region."""

# cvxpy gathers its functions by star imports, which mypy does not follow.
# mypy: disable-error-code="attr-defined, no-untyped-call"

import cvxpy as cp
import numpy as np
from mice import Mice, read_table

CHROMOSOME, START, END = "1", 160_000_000, 185_000_000
TRAITS = ["HDL", "TotCholesterol", "LDL", "Triglycerides", "BodyWeight"]
LAMBDA, GAMMA = 0.005, 0.01
PROBLEM = f"--correction none --scale allele --region {CHROMOSOME}:{START}-{END} --lambda {LAMBDA} --gamma {GAMMA}"


def compare(label: str, mice: Mice, objective: cp.Expression) -> None:
    """Prints the last run's objective beside the minimum that cvxpy finds."""
    theirs = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    ours = float(read_table(mice.work / "path.tsv")[-1]["objective"])
    print(f"{label}: {ours:.10f} against {theirs:.10f}, a relative difference of {ours / theirs - 1:.1e}")


def main() -> None:
    """Each trait keeps its own mice, so `n` is the mean of their numbers."""
    mice = Mice.from_arguments(__doc__)
    inside = np.array([row[0] == CHROMOSOME and START <= int(row[3]) <= END for row in mice.snps()])
    regressions = [(x[:, inside], y) for x, y in map(mice.regression, TRAITS)]
    b = cp.Variable((len(TRAITS), int(inside.sum())))
    halves = []
    for k, (x, y) in enumerate(regressions):
        # The QR factors give the same sum of squares from far fewer rows.
        q, r = np.linalg.qr(x)
        halves.append((cp.sum_squares(q.T @ y - r @ b[k]) + y @ y - np.sum((q.T @ y) ** 2)) / 2)
    people = [len(y) for _, y in regressions]

    mice.assoc("fused", f"{PROBLEM} --trait {TRAITS[0]}")
    compare("fused", mice, halves[0] / people[0] + LAMBDA * cp.norm1(b[0]) + GAMMA * cp.tv(b[0]))

    for form, power in (("constant", 0), ("abs", 1), ("squared", 2)):
        mice.assoc("gflasso", f"{PROBLEM} --threshold 0.1 --edge-weight {form} --trait " + " --trait ".join(TRAITS))
        objective = cp.sum(halves) / np.mean(people) + LAMBDA * cp.sum(cp.abs(b))
        for edge in read_table(mice.work / "trait_graph.tsv"):
            first, second = (b[TRAITS.index(edge[end])] for end in ("trait1", "trait2"))
            correlation = float(edge["correlation"])
            objective += GAMMA * abs(correlation) ** power * cp.norm1(first - np.sign(correlation) * second)
        compare(f"gflasso, {form}", mice, objective)


if __name__ == "__main__":
    main()
