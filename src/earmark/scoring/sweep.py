"""The inner loop of the search: plain Python, which runs as it is or compiled by Numba."""

from typing import Any

from numpy.typing import NDArray

from earmark.arrays import Ints
from earmark.scoring.graph import JOIN, WORD, Graph

BOTH, HYP, REF, HYP_OTHER, REF_OTHER = range(5)
"""How a cell was reached: which side stepped forward, and whether into a join by its second way."""

SUBSTITUTION, MATCH, UNREACHED = range(5, 8)
"""Places in a list of prices. Before them comes the price of skipping each kind of vertex."""


def sweep(
    ref: Graph,
    hyp: Graph,
    prices: NDArray[Any],
    rows: NDArray[Any],
    live: Ints,
    span: tuple[int, int],
    goal: tuple[int, int],
    limit: float,
    moves: NDArray[Any],
) -> None:
    """Works out the cheapest way to each pair of vertices, for the reference vertices in `span`.

    A row of costs is worked out only over its `live` range: the cells from which the `goal` could still be
    reached within `limit`. `moves` gets the way to each cell; given a single row, it keeps only the last.
    """
    substitution, match, unreached = prices[SUBSTITUTION], prices[MATCH], prices[UNREACHED]
    words, kinds, befores, others = hyp.word, hyp.kind, hyp.before, hyp.other

    def hopeless(a: int, b: int, cost: Any) -> Any:
        """Whether the words that one side must still have over the other take the cost past the limit."""
        extra = hyp.shortest[goal[1]] - hyp.shortest[b] - (ref.longest[goal[0]] - ref.longest[a])
        lacking = ref.shortest[goal[0]] - ref.shortest[a] - (hyp.longest[goal[1]] - hyp.longest[b])
        return cost + max(0, extra, lacking) * prices[WORD] > limit

    for a in range(*span):
        slot, up, side = ref.slot[a], ref.slot[ref.before[a]], ref.slot[ref.other[a]]
        row, above, beside = rows[slot], rows[up], rows[side]
        way = moves[(a - span[0]) % len(moves)]
        word, deletion = ref.word[a], prices[ref.kind[a]]
        row[live[slot, 0] : live[slot, 1] + 1] = unreached
        start, stop = min(live[up, 0], live[side, 0]), min(max(live[up, 1], live[side, 1]), goal[1])

        if ref.kind[a] == JOIN:
            for b in range(max(start, 0), stop + 1):
                way[b] = REF_OTHER if beside[b] < above[b] else REF
                row[b] = min(above[b], beside[b])
        elif start <= stop:
            fresh, stop = start, min(hyp.reach[stop], goal[1])
            while fresh <= stop:
                cost = unreached
                for b in range(max(fresh, 0), stop + 1):
                    before = max(befores[b], 0)
                    left = cost if before == b - 1 and b > fresh else row[before]
                    if kinds[b] == JOIN:
                        cost, way[b] = min(left, row[others[b]]), HYP_OTHER if row[others[b]] < left else HYP
                    else:
                        both = above[before] + (match if words[b] == word else substitution)
                        both = unreached if word < 0 or words[b] < 0 else both
                        inserted, deleted = left + prices[kinds[b]], above[b] + deletion
                        cost = min(min(both, deleted), inserted)
                        # This is sclite's order of preference among equal costs.
                        way[b] = BOTH if both == cost else HYP if inserted == cost else REF
                    row[b] = cost
                # Insertions may lead on from the last cell that has a chance.
                b = stop
                while b > fresh and hopeless(a, b, row[b]):
                    b -= 1
                fresh = stop + 1
                if not hopeless(a, b, row[b]):
                    stop = max(stop, min(hyp.reach[b], goal[1]))

        while start <= stop and hopeless(a, start, row[start]):
            row[start], start = unreached, start + 1
        while start <= stop and hopeless(a, stop, row[stop]):
            row[stop], stop = unreached, stop - 1
        live[slot, 0], live[slot, 1] = (start, stop) if start <= stop else (len(row), -1)
