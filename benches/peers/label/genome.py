"""Peers of `epiloom label`: logistic regression, a counted HMM and CRFsuite.

Each trains on GM12878's labels inside the pilot regions, and is scored by its mean F1 over the labels on the
windows of the rest of the genome. Annotations given with --bed are scored in the same way.
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pycrfsuite
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

WINDOW = 200
RADIUS = 3
BLOCK = 20_000
TUNING_CHROMOSOMES = ("chr3", "chr17")

Marks = NDArray[np.uint8]
Labels = NDArray[np.int16]
Predictor = Callable[[Marks], Labels]
Examples = list[tuple[Marks, Labels]]
Rows = dict[str, list[tuple[slice, str]]]


def read_marks(path: Path) -> tuple[str, Marks]:
    with gzip.open(path) as file:
        chromosome = file.readline().split()[1].decode()
        n_marks = len(file.readline().split())
        text = np.frombuffer(file.read(), np.uint8).reshape(-1, 2 * n_marks)
    return chromosome, (text[:, ::2] == ord("1")).astype(np.uint8)


def read_bed(path: Path) -> Rows:
    """For each chromosome, the windows whose midpoints each row holds, and its name."""
    rows: Rows = {}
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        for chromosome, start, end, *rest in map(str.split, file):
            first, last = ((int(edge) + WINDOW // 2 - 1) // WINDOW for edge in (start, end))
            rows.setdefault(chromosome, []).append((slice(first, last), rest[0] if rest else ""))
    return rows


def paint(rows: list[tuple[slice, str]], names: list[str], n_windows: int) -> Labels:
    """Each window's label, or -1."""
    labels = np.full(n_windows, -1, np.int16)
    for windows, name in rows:
        labels[windows] = names.index(name) if name in names else -1
    return labels


def contexts(marks: Marks) -> Marks:
    padded = np.pad(marks, ((RADIUS, RADIUS), (0, 0)))
    return np.hstack([padded[offset : offset + len(marks)] for offset in range(2 * RADIUS + 1)])


def logistic_regression(examples: Examples, class_weight: dict[int, float] | None) -> Predictor:
    inputs = np.vstack([contexts(marks) for marks, _ in examples]).astype(np.float32)
    labels = np.concatenate([labels for _, labels in examples])
    model = LogisticRegression(max_iter=300, class_weight=class_weight).fit(inputs, labels)
    return lambda marks: np.asarray(model.predict(contexts(marks).astype(np.float32)), np.int16)


def counted_hmm(examples: Examples, n_labels: int) -> Predictor:
    steps = np.ones((n_labels, n_labels))
    present = np.ones((n_labels, examples[0][0].shape[1]))
    sizes = np.full(n_labels, 2.0)
    for marks, labels in examples:
        np.add.at(steps, (labels[:-1], labels[1:]), 1)
        np.add.at(present, labels, marks)
        np.add.at(sizes, labels, 1)
    log_steps = np.log(steps / steps.sum(axis=1, keepdims=True)).astype(np.float32)
    p = present / sizes[:, None]

    def viterbi(marks: Marks) -> Labels:
        # The blocks of a chromosome are decoded side by side, since a loop over its windows would take minutes.
        padded = np.pad(marks, ((0, -len(marks) % BLOCK), (0, 0)))
        scores = (padded @ np.log(p / (1 - p)).T + np.log(1 - p).sum(axis=1)).astype(np.float32)
        best = scores.reshape(-1, BLOCK, n_labels).transpose(1, 0, 2).copy()
        for t in range(1, BLOCK):
            best[t] += (best[t - 1].T[:, :, None] + log_steps[:, None, :]).max(axis=0)
        path = np.empty(best.shape[:2], np.int16)
        path[-1] = best[-1].argmax(axis=1)
        for t in range(BLOCK - 1, 0, -1):
            path[t - 1] = (best[t - 1] + log_steps.T[path[t]]).argmax(axis=1)
        return path.T.reshape(-1)[: len(marks)]

    return viterbi


def crfsuite(examples: Examples, folder: Path) -> Predictor:
    def items(marks: Marks) -> list[list[str]]:
        features = [["bias"] for _ in range(len(marks))]
        windows, columns = np.nonzero(contexts(marks))
        for window, column in zip(windows.tolist(), columns.tolist(), strict=True):
            features[window].append(str(column))
        return features

    trainer = pycrfsuite.Trainer(verbose=False)
    for marks, labels in examples:
        trainer.append(items(marks), [str(label) for label in labels])
    trainer.set_params({"c2": 1.0, "max_iterations": 300, "feature.possible_transitions": True})
    trainer.train(str(folder / "crf"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / "crf"))
    return lambda marks: np.concatenate(
        [np.array(tagger.tag(items(marks[at : at + BLOCK])), np.int16) for at in range(0, len(marks), BLOCK)]
    )


def labelled_runs(marks: Marks, labels: Labels) -> Iterator[tuple[Marks, Labels]]:
    edges = np.flatnonzero(np.diff(labels >= 0, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        yield marks[start:end], labels[start:end]


def f1_by_label(confusion: NDArray[np.int64]) -> NDArray[np.float64]:
    """For the labels that occur. The last column counts the windows that got no label."""
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)[:-1]
    return np.asarray(2 * right[actual > 0] / (actual + predicted)[actual > 0])


def summarise(confusion: NDArray[np.int64]) -> str:
    """The mean F1 and the accuracy."""
    return f"{f1_by_label(confusion).mean():.4f}\t{confusion.trace() / confusion.sum():.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bed", type=Path, nargs="*", default=[], help="annotations of GM12878 to score")
    parser.add_argument("--peers", nargs="*", default=["logistic", "logistic-balanced", "hmm", "crfsuite"])
    arguments = parser.parse_args()
    marks = dict(map(read_marks, sorted((arguments.data / "binarized/GM12878").glob("*_binary.txt.gz"))))
    published = read_bed(arguments.data / "labels/GM12878.broad15.hg19.bed.gz")
    names = sorted({name for rows in published.values() for _, name in rows})
    n = len(names)
    truth = {chromosome: paint(published[chromosome], names, len(marks[chromosome])) for chromosome in marks}
    examples: Examples = []
    for chromosome, regions in read_bed(arguments.data / "pilot-regions.bed").items():
        for windows, _ in regions:
            examples.extend(labelled_runs(marks[chromosome][windows], truth[chromosome][windows].copy()))
            truth[chromosome][windows] = -1

    def report(method: str, seconds: str, guesses: dict[str, Labels]) -> None:
        tables = {}
        for chromosome, labels in truth.items():
            cells = (labels * (n + 1) + guesses[chromosome] % (n + 1))[labels >= 0]
            tables[chromosome] = np.bincount(cells, minlength=n * (n + 1)).reshape(n, n + 1)
        untuned = [table for chromosome, table in tables.items() if chromosome not in TUNING_CHROMOSOMES]
        totals = [np.sum(part, axis=0) for part in (list(tables.values()), untuned)]
        by_label = [f"{f1:.3f}" for f1 in f1_by_label(totals[0])]
        print(method, *map(summarise, totals), seconds, *by_label, sep="\t", flush=True)

    print("method\tmean_f1\taccuracy\tmean_f1_untuned\taccuracy_untuned\ttraining_cpu_s", *names, sep="\t")
    for path in arguments.bed:
        rows = read_bed(path)
        report(str(path), "NA", {name: paint(rows[name], names, len(marks[name])) for name in marks})
    sizes = np.bincount(np.concatenate([labels for _, labels in examples]))
    weights = dict(enumerate((sizes**-0.5 * sizes.sum() / np.sqrt(sizes).sum()).tolist()))
    with tempfile.TemporaryDirectory() as folder:
        peers: dict[str, Callable[[], Predictor]] = {
            "logistic": lambda: logistic_regression(examples, None),
            "logistic-balanced": lambda: logistic_regression(examples, weights),
            "hmm": lambda: counted_hmm(examples, n),
            "crfsuite": lambda: crfsuite(examples, Path(folder)),
        }
        for peer in arguments.peers:
            start = time.process_time()
            predict = peers[peer]()
            seconds = f"{time.process_time() - start:.1f}"
            report(peer, seconds, {chromosome: predict(rows) for chromosome, rows in marks.items()})


if __name__ == "__main__":
    main()
