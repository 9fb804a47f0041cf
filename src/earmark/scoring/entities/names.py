"""Finds the names in a transcript: those that it tags, or else those that its capitals show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from earmark.scoring.edit_table import position
from earmark.scoring.entities.capitals import capitalised_names, capitals_show_names, may_show_names
from earmark.scoring.entities.mentions import Mentions
from earmark.scoring.scorer import References
from earmark.scoring.units import has_character_units, mixed_units
from earmark.transcript import Text, Transcript, plain

if TYPE_CHECKING:
    from earmark.scoring.tokens import Tokens

NAME_TAGS = frozenset({"PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT"})
"""Rev's tags for people, organisations, places and products."""
_SHORT_CHARACTERS = 2000
"""In a longer text, linking all its words is quicker than searching it for each name."""

_Spans: TypeAlias = list[tuple[int, int]]
_Name: TypeAlias = tuple[int, int, str]
"""Its span of written words, and its normalised spelling."""


def find_names(references: References, sources: Mapping[int, Text], texts: Sequence[str]) -> Mentions:
    """Finds the names of some clips' references or hypotheses, as spans of their normalised `texts`."""
    spans: _Spans = []
    untagged = dict(sources)
    for clip, source in sources.items():
        if not isinstance(source, str) and _is_tagged(source):
            tokens = references.link(clip, untagged.pop(clip), mixed_units(texts[clip]))
            spans += _linked(clip, tokens, _tagged_names(tokens))
    cased = defaultdict(list)
    texts_as_written = [each if isinstance(each, str) else each.text for each in untagged.values()]
    for clip in compress(untagged, map(may_show_names, texts_as_written)):
        cased[references.languages[clip]].append(clip)
    normalizer = references.scorer.normalizer
    for language in filter(capitals_show_names, cased):
        clips = cased[language]
        owners, names, written = capitalised_names(
            [sources[at] for at in clips], language, normalizer.vocabulary
        )
        distinct = list(dict.fromkeys(written))
        spelling = dict(zip(distinct, normalizer.normalize_for_alignment(distinct, language), strict=True))
        rows: list[_Name] = list(zip(*names.T.tolist(), map(spelling.__getitem__, written), strict=True))
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        for owner, (first, stop) in zip(
            owners[firsts].tolist(), pairwise([*firsts.tolist(), len(rows)]), strict=True
        ):
            clip = clips[owner]
            spans += _searched(clip, texts[clip], rows[first:stop]) or _linked(
                clip,
                references.link(clip, " ".join(plain(sources[clip]).split()), mixed_units(texts[clip])),
                names[first:stop].tolist(),
            )
    return Mentions.of(spans)


def _is_tagged(source: Transcript) -> bool:
    return any(
        tag.kind in NAME_TAGS for segment in source.segments for word in segment.words for tag in word.tags
    )


def _tagged_names(tokens: "Tokens") -> _Spans:
    """Returns each tagged name's span of written words, less a leading "the"."""
    places = defaultdict(list)
    for at, word in enumerate(tokens.words):
        for tag in word.tags:
            if tag.kind in NAME_TAGS and (tag in places or word.text.lower() != "the"):
                places[tag].append(at)
    return [(own[0], own[-1] + 1) for own in places.values()]


def _linked(clip: int, tokens: "Tokens", names: _Spans) -> Iterator[tuple[int, int]]:
    """Yields the positions of the tokens that each span of written words became, if there are any."""
    for start, stop in names:
        first, end = int(tokens.stop.searchsorted(start, "right")), int(tokens.first.searchsorted(stop))
        if first < end:
            yield position(clip, first), position(clip, end)


def _searched(clip: int, text: str, names: list[_Name]) -> _Spans:
    """Finds the names in a short normalised text by their spelling. It gives none if a place is in doubt."""
    if len(text) > _SHORT_CHARACTERS or has_character_units(text):
        return []
    line, spans, origin = f" {text} ", [], position(clip)
    done = added = 0
    for start, stop, spelling in names:
        name = f" {spelling} "
        if (at := line.find(name, done)) < 0:
            return []
        first, length, done = line.count(" ", 0, at), name.count(" ") - 1, at + len(name) - 1
        # "US" may have been found at an earlier "us", unless it is just where it should be.
        if first != start + added and line.find(name, done) >= 0:
            return []
        spans.append((origin + first, origin + first + length))
        added = first + length - stop
    return spans
