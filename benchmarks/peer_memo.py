"""The game workloads in memo (pip install memo-lang; Python 3.12 or newer).

python peer_memo.py game-N.json
"""

import json
import sys

import jax
import numpy as np
from memo import memo

with open(sys.argv[1]) as file:
    data = json.load(file)
table = np.zeros((len(data["true_of"]),) * 2, np.float32)
for index, worlds in enumerate(data["true_of"]):
    table[index, worlds] = 1
U = W = jax.numpy.arange(len(table))


@jax.jit
def cell(array, u, w):
    return array[u, w]


@jax.jit
def item(array, u):
    return array[u]


@memo
def L0[u: U, w: W](meaning: ...):
    hearer: knows(u)
    hearer: chooses(w in W, wpp=cell(meaning, u, w))
    return Pr[hearer.w == w]


@memo
def step[u: U, w: W](alpha, below: ..., costs: ...):
    hearer: thinks[
        talker : given(w in W, wpp=1),
        talker : chooses(u in U, wpp=cell(below, u, w) ** alpha * exp(-alpha * item(costs, u))),
    ]
    hearer: observes[talker.u] is u
    hearer: knows(w)
    return hearer[Pr[talker.w == w]]


listener = L0(jax.numpy.array(table))
for _ in range(data["depth"]):
    listener = step(data["alpha"], listener, jax.numpy.array(data["costs"]))
print(float(listener[0, 0]))
