"""Times `marginal` beside plink2 on the study that `cargo xtask reproduce assoc million` writes."""

import argparse
from pathlib import Path

from mice import read_table, run
from single_marker import compare

REPEATS = 7


def main() -> None:
    """Neither corrects for relatedness."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("epiloom", "data", "work"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    inputs = ("--bfile", paths.data / "million", "--pheno", paths.data / "million.tsv")
    marginal = ("assoc", "marginal", "--correction", "none", "--force")
    ours = run(paths.epiloom, *marginal, *inputs, "-o", paths.work, repeats=REPEATS)
    peer = run("plink2", *inputs, "--glm", "allow-no-covars", "--out", paths.work / "plink", repeats=REPEATS)
    tables = [read_table(paths.work / name) for name in ("effects.tsv", "plink.y.glm.linear")]
    compare(f"plink2 ({peer:.2f} s against {ours:.2f} s)", tables[0], tables[1], ["ID", "A1", "BETA", "SE", "P"])


if __name__ == "__main__":
    main()
