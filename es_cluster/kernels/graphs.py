"""Loops over graphs and sparse matrices."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels import compiled


@compiled
def add_column_products(products: Floats, data: Floats, indices: Ints, indptr: Ints) -> None:
    """Add the dot products among a CSR matrix's columns to a dense matrix. Cost: each row's cells, squared."""
    for row in range(len(indptr) - 1):
        columns, values = indices[indptr[row] : indptr[row + 1]], data[indptr[row] : indptr[row + 1]]
        for a in range(len(columns)):
            target = products[columns[a]]
            for b in range(len(columns)):
                target[np.uint32(columns[b])] += values[a] * values[b]


@compiled
def move_nodes(ties: Floats, degree: Floats, chance: float, module: Ints) -> None:
    """The Louvain method's first phase: move each node to where it raises modularity most, until none moves.

    `ties` is nodes by nodes, with a zero diagonal. Two nodes are expected to have a tie of `chance` times the product
    of their degrees. `module` must come as 0, 1, 2... and is changed in place.
    """
    total, gain = degree.copy(), degree.copy()
    moved = True
    while moved:
        moved = False
        for node in range(len(ties)):
            best = module[node]
            total[best] -= degree[node]
            for other in range(len(ties)):
                gain[other] = -chance * degree[node] * total[other]
            for other in range(len(ties)):
                gain[module[other]] += ties[node, other]
            for other in range(len(ties)):
                if gain[other] > gain[best] + 1e-9:
                    best, moved = other, True
            module[node] = best
            total[best] += degree[node]
