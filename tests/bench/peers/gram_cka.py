"""Linear CKA as it is usually written: two centred Gram matrices for each pair of layers."""

import json
import sys

import numpy as np


def centred_gram(x):
    x = x - x.mean(0)
    return x @ x.T


def all_pairs(a, b):
    scores = np.empty((a.shape[1], b.shape[1]))
    for i, j in np.ndindex(scores.shape):
        k, m = centred_gram(a[:, i]), centred_gram(b[:, j])
        scores[i, j] = np.vdot(k, m) / np.linalg.norm(k) / np.linalg.norm(m)
    return scores


if __name__ == "__main__":
    print(json.dumps(all_pairs(*map(np.load, sys.argv[1:])).tolist()))
