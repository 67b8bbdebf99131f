"""HVDM, neighbours and cleaning by brute force. It imports nothing from the package."""

from functools import cmp_to_key

import numpy as np


def squared_distances(values, levels, labels, n_real=None):
    """Between all rows of `values[column, row]`, with statistics from the first `n_real`."""
    total = np.zeros((len(labels), len(labels)))
    real_labels = labels[:n_real]
    for cells, n_levels in zip(values, levels, strict=True):
        real = cells[:n_real]
        if n_levels:
            shares = np.full((len(cells), labels.max() + 1), np.nan)
            for level in set(real[~np.isnan(real)]):
                of_level = real_labels[real == level]
                shares[cells == level] = [np.mean(of_level == k) for k in range(labels.max() + 1)]
            terms = ((shares[:, None] - shares[None]) ** 2).sum(axis=2)
        else:
            varies = len(set(real[~np.isnan(real)])) > 1
            terms = (
                (cells[:, None] - cells[None]) / (4 * np.nanstd(real) if varies else np.inf)
            ) ** 2
        total += np.where(np.isnan(terms), 1, terms)
    return total


def neighbours(distances, row, k, among=None):
    def compare(a, b):
        gap = distances[row, a] - distances[row, b]
        return a - b if abs(gap) <= 1e-12 else np.sign(gap)

    among = np.arange(len(distances)) if among is None else among
    among = among[among != row]
    limit = np.sort(distances[row, among])[:k].max() + 1e-9
    return sorted(among[distances[row, among] <= limit].tolist(), key=cmp_to_key(compare))[:k]


def outvoted(distances, labels, k):
    votes = [labels[neighbours(distances, row, k)] != label for row, label in enumerate(labels)]
    return np.array([vote.sum() > len(vote) / 2 for vote in votes])


def tomek_links(distances, labels):
    nearest = np.array([neighbours(distances, row, 1)[0] for row in range(len(labels))])
    return (nearest[nearest] == np.arange(len(labels))) & (labels[nearest] != labels)
