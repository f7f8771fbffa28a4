"""What the comparisons on the mouse data share: its files, and running `epiloom assoc`."""

import argparse
import csv
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = list[dict[str, str]]


def read_table(path: Path) -> Rows:
    """The rows of a tab-separated file with a header."""
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def column(rows: Rows, name: str) -> Floats:
    """A column of numbers, with NaN for NA."""
    return np.array([float(row[name].replace("NA", "nan")) for row in rows])


def run(*words: str | Path, repeats: int = 1) -> float:
    """Runs a program and returns its median wall time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(words, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@dataclass
class Mice:
    """The program, the folder of data, and a folder to work in."""

    epiloom: Path
    data: Path
    work: Path

    @classmethod
    def from_arguments(cls, description: str | None) -> "Mice":
        """Reads the three paths from the command line."""
        parser = argparse.ArgumentParser(description=description)
        for name in ("epiloom", "data", "work"):
            parser.add_argument(name, type=Path)
        mice = cls(**vars(parser.parse_args()))
        mice.work.mkdir(parents=True, exist_ok=True)
        return mice

    @property
    def prefix(self) -> Path:
        """The prefix of the PLINK files."""
        return self.data / "mouse_hs"

    def assoc(self, method: str, options: str, *more: str | Path, repeats: int = 1) -> float:
        """Runs a method into the work folder, and returns its median wall time."""
        inputs: list[str | Path] = ["--bfile", self.prefix, "--pheno", self.data / "pheno.tsv"]
        output: list[str | Path] = ["-o", self.work, "--force"]
        return run(self.epiloom, "assoc", method, *inputs, *output, *options.split(), *more, repeats=repeats)

    def snps(self) -> list[list[str]]:
        """The rows of the .bim."""
        return [line.split() for line in self.prefix.with_suffix(".bim").read_text().splitlines()]

    def trait(self, name: str) -> Floats:
        """A trait, in the order of the .fam, with NaN where it is missing."""
        rows = {row["IID"]: row for row in read_table(self.data / "pheno.tsv")}
        lines = self.prefix.with_suffix(".fam").read_text().splitlines()
        return column([rows[line.split()[1]] for line in lines], name)

    def regression(self, name: str) -> tuple[Floats, Floats]:
        """Centred A1 counts and the standardised trait, of the mice that have it."""
        y = self.trait(name)
        measured = ~np.isnan(y)
        packed = np.fromfile(self.prefix.with_suffix(".bed"), np.uint8, offset=3)
        codes = (packed[:, None] >> np.arange(0, 8, 2, dtype=np.uint8)) & 3
        x = np.array([2.0, np.nan, 1.0, 0.0])[codes.reshape(len(self.snps()), -1)[:, : len(y)].T[measured]]
        return np.nan_to_num(x - np.nanmean(x, axis=0)), (y[measured] - np.nanmean(y)) / np.nanstd(y)
