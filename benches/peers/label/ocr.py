"""CRFsuite on the handwritten words, with pixels, a bias and transitions: `ocr.py DATA`."""

import csv
import gzip
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pycrfsuite


class Word(NamedTuple):
    fold: int
    pixels: list[list[str]]
    letters: list[str]


def read_words(path: Path) -> list[Word]:
    with gzip.open(path, "rt") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    words = []
    for _, group in groupby(rows, key=lambda row: row[0]):
        letters = list(group)
        pixels = [["bias"] + [str(i) for i, x in enumerate(row[4:]) if x == "1"] for row in letters]
        words.append(Word(int(letters[0][1]), pixels, [row[3] for row in letters]))
    return words


def error_and_seconds(training: list[Word], test: list[Word]) -> tuple[float, float]:
    """The letter error, and the wall time of training alone."""
    trainer = pycrfsuite.Trainer(verbose=False)
    for word in training:
        trainer.append(word.pixels, word.letters)
    trainer.set_params({"c2": 1.0, "feature.possible_states": True, "feature.possible_transitions": True})
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        trainer.train(f"{folder}/crf")
        seconds = time.perf_counter() - start
        tagger = pycrfsuite.Tagger()
        tagger.open(f"{folder}/crf")
        wrong = [a != b for word in test for a, b in zip(tagger.tag(word.pixels), word.letters, strict=True)]
    return mean(wrong), seconds


def main() -> None:
    words = read_words(Path(sys.argv[1]) / "ocr/letters.tsv.gz")
    splits = [([w for w in words if w.fold == k], [w for w in words if w.fold != k]) for k in range(10)]
    errors, seconds = zip(*(error_and_seconds(one, nine) for one, nine in splits), strict=True)
    print(f"training\tletter_error\tseconds\none fold\t{mean(errors):.4f}\t{mean(seconds):.2f}", flush=True)
    error, took = error_and_seconds(splits[0][1], splits[0][0])
    print(f"nine folds\t{error:.4f}\t{took:.2f}")


if __name__ == "__main__":
    main()
