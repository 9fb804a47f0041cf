"""The scorer: references are prepared once, then each system's hypotheses are counted against them."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress, count, filterfalse, repeat
from operator import is_not
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from earmark.arrays import Ints, Mask
from earmark.config.scoring import EditCostScheme, OptionalWordKind
from earmark.errors import naming_missing_packages
from earmark.scoring.alignment import Alignment
from earmark.scoring.compounds import respell_equivalents, respellings
from earmark.scoring.figures import told_apart, with_marked_figures
from earmark.scoring.lattice import normalize_lattice
from earmark.scoring.normalizers import get_normalizer, guess_languages, is_character_scored, known_language
from earmark.scoring.omissions import omitted_words
from earmark.scoring.optional_words import OptionalWords, by_turn
from earmark.scoring.partial import CoveredPart, covered_part, covered_times
from earmark.scoring.tally import Omitted, Tally, TextLengths
from earmark.scoring.units import has_character_units, mixed_units, not_ascii
from earmark.transcript import Lattice, Seconds, Span, Text, Transcript, as_transcript, plain
from earmark.turns import overlap_groups
from earmark.version import __version__

if TYPE_CHECKING:
    from earmark.scoring.tokens import Tokens

ALIGNMENT_VERSION = 2
"""Goes up with any change here that can alter a count."""
_REMEMBERED_TEXTS = 40_000

Regions: TypeAlias = Mapping[int, Sequence[Span]]
"""For the clips that are not scored whole by DER and JER, the stretches that are."""


class Scorer:
    """Holds the settings by which transcripts are compared. Its `signature` names them all.

    Args:
        normalizer: `auto`, `basic`, `whisper-english`, `lower` or `none`.
        costs: The edit costs: `uniform`, `sclite` or `sclite-D`.
        equivalences: Groups of words or phrases that count as the same.
        terms: Key terms, whose errors are counted apart.
        partial_references: Whether a reference may cover only part of its recording.
        optional_words: What `auto` lets a system leave out of an English reference: `stutters`,
            `conversational` (also "you know" and back-channels) or `none`.
        collar: Seconds that DER and JER leave unscored around each boundary, half on each side.
        uem: By recording, the stretches that they score, for the signature. `prepare` takes each clip's.

    >>> references = Scorer("basic").prepare(["The cat sat down."], ["en"])
    >>> references.count(["the cat sat town"]).words.rate
    0.25
    """

    def __init__(
        self,
        normalizer: str = "auto",
        costs: EditCostScheme = "uniform",
        equivalences: Sequence[Sequence[str]] = (),
        terms: Sequence[str] = (),
        partial_references: bool = False,
        optional_words: OptionalWordKind = "stutters",
        collar: Seconds = 0.0,
        uem: Mapping[str, Sequence[Span]] | None = None,
    ) -> None:
        self.normalizer = get_normalizer(normalizer, equivalences)
        self.costs, self.collar = costs, collar
        self.interleaves = costs == "uniform"
        """Whether the words of overlapping turns may come in any order that keeps each speaker's."""
        self.terms = tuple(terms)
        self.partial_references = partial_references
        self.has_language_rules = normalizer == "auto"
        self.optional_words = optional_words if self.has_language_rules else "none"
        settings = {
            "normalizer": self.normalizer.signature,
            "optional": self.has_language_rules and optional_words,
            "costs": costs,
            "overlap": self.interleaves and "interleaved",
            "collar": collar,
            "uem": uem and hashlib.sha256(repr(sorted(uem.items())).encode()).hexdigest()[:8],
            "partial": "yes" if self.partial_references else "no",
            "terms": terms and hashlib.sha256("\n".join(sorted(terms)).encode()).hexdigest()[:8],
            "alignment": ALIGNMENT_VERSION,
            "earmark": __version__,
        }
        self.signature = "|".join(f"{name}:{value}" for name, value in settings.items() if value)

    @naming_missing_packages()
    def prepare(
        self, references: Sequence[Text], languages: Sequence[str | None], regions: Regions | None = None
    ) -> References:
        """Normalises the references once, for any number of systems. A language of None is guessed."""
        return References(self, references, languages, regions or {})


class References:
    """Some clips' references, normalised and ready to count hypotheses against."""

    def __init__(
        self, scorer: Scorer, sources: Sequence[Text], languages: Sequence[str | None], regions: Regions
    ) -> None:
        self.scorer, self.sources, self.regions = scorer, sources, regions
        self._tags = languages
        self._normalized: dict[str | None, dict[str, str]] = defaultdict(dict)
        self.texts, self._lattices = self._normalize(sources)

    @cached_property
    def languages(self) -> list[str | None]:
        """Each clip's language: its tag, else a guess.

        Without language rules it only matters whether a text is Latin.
        """
        known = {tag: known_language(tag) for tag in set(self._tags)}
        languages, texts = list(map(known.__getitem__, self._tags)), self._written
        wanted = range(len(texts)) if self.scorer.has_language_rules else not_ascii(texts)
        unknown = list(filterfalse(languages.__getitem__, wanted))
        for index, code in zip(unknown, guess_languages([texts[at] for at in unknown]), strict=True):
            languages[index] = code
        return languages

    @cached_property
    def clips_in(self) -> dict[str | None, list[int]]:
        """The clips of each language."""
        clips = defaultdict(list)
        for index, language in enumerate(self.languages):
            clips[language].append(index)
        return dict(clips)

    @cached_property
    def _optional_words(self) -> OptionalWords | None:
        kind = self.scorer.optional_words
        if kind == "none" or "en" not in self.clips_in:
            return None
        return OptionalWords(self.scorer.normalizer.rules_for("en"), conversational=kind == "conversational")

    @cached_property
    def optional(self) -> dict[int, list[int]]:
        """The places of the words that a system may leave out, for each reference that has any."""
        if not self._optional_words:
            return {}
        clips = self.clips_in["en"]
        written, texts = ([side[at] for at in clips] for side in (self._written, self.texts))
        return {clips[at]: places for at, places in self._optional_words.in_each(written, texts).items()}

    @cached_property
    def _written(self) -> list[str]:
        texts = _plain_texts(self.sources)[0]
        for index, transcript in self.transcripts.items():
            texts[index] = by_turn(transcript)
        return texts

    @cached_property
    def transcripts(self) -> dict[int, Transcript]:
        """The references that are more than plain text."""
        return {index: as_transcript(self.sources[index]) for index in _not_plain(self.sources)}

    @cached_property
    def _lengths(self) -> TextLengths:
        return TextLengths.of(self.texts)

    @cached_property
    def _overlapping(self) -> list[int]:
        sources = self.transcripts.items() if self.scorer.interleaves else ()
        return [index for index, source in sources if overlap_groups(source)]

    @cached_property
    def is_by_character(self) -> bool:
        """Whether every reference that has words is in a language that is scored by character."""
        return all(
            is_character_scored(language) or not any(self.texts[index] for index in clips)
            for language, clips in self.clips_in.items()
        )

    @cached_property
    def has_character_units(self) -> bool:
        """Whether any reference has a letter of a script that is scored by character."""
        return any(map(has_character_units, filterfalse(str.isascii, self.texts)))

    def words(self, index: int, text: Text | None) -> list[str]:
        """Normalises any text by the rules of that clip, and splits it into words."""
        return self.scorer.normalizer.normalize_all([plain(text)], self.languages[index])[0].split()

    def link(self, index: int, source: Text | None, tokens: Sequence[str]) -> Tokens:
        """Links tokens of one clip's reference or hypothesis, as scored, to the words of their source."""
        from earmark.scoring.tokens import link_tokens

        language = self.languages[index]

        def count_errors(references: Sequence[str], hypotheses: Sequence[str]) -> Ints:
            return (
                self.scorer.prepare(references, [language] * len(references)).count(hypotheses).mixed.errors
            )

        normalize_all = partial(self.scorer.normalizer.normalize_for_alignment, language=language)
        return link_tokens(source, tokens, normalize_all, count_errors)

    def align(self, index: int, hypothesis: Text | None) -> Alignment:
        """Aligns one hypothesis with that clip's reference, word by word."""
        return (
            self.scorer.prepare([self.sources[index]], [self.languages[index]]).count([hypothesis]).align(0)
        )

    @naming_missing_packages()
    def count(self, hypotheses: Sequence[Text | None], confusions_in: Mask | None = None) -> Tally:
        """Counts one system's errors. A hypothesis of None is missing, so every reference word is deleted."""
        changed, untangled = self._as_compared(hypotheses)
        if not changed:
            return self.count_in_order(hypotheses, confusions_in)
        pairs = [changed.get(at, pair) for at, pair in enumerate(zip(self.sources, hypotheses, strict=True))]
        references = self.scorer.prepare([reference for reference, _ in pairs], self.languages)
        tally = references.count_in_order([hypothesis for _, hypothesis in pairs], confusions_in)
        tally.reordered, tally.untangled = changed, untangled
        tally.keep_lengths({at: (self.texts[at], references.texts[at]) for at in untangled})
        return tally

    def _as_compared(
        self, hypotheses: Sequence[Text | None]
    ) -> tuple[dict[int, tuple[Text, Text]], dict[int, str]]:
        """Returns the pairs whose words are not compared as they stand, and a tally's `untangled`.

        Overlapping speech is put in one order, and no words are compared with a side that has only turns.
        """
        untangled: dict[int, str] = {}
        if not self.transcripts:
            return {}, untangled
        if any(as_transcript(hypotheses[index]).has_only_turns for index in _not_plain(hypotheses)):
            return dict.fromkeys(range(len(hypotheses)), ("", "")), untangled
        changed: dict[int, tuple[Text, Text]] = {
            at: ("", "") for at, source in self.transcripts.items() if source.has_only_turns
        }
        for index in self._overlapping:
            from earmark.scoring.speakers.overlap import in_best_order

            if plain(hypothesis := hypotheses[index] or ""):
                normalize_all = partial(self.scorer.normalizer.normalize_all, language=self.languages[index])
                pair = in_best_order(self.sources[index], hypothesis, normalize_all)
                if pair.reference is not self.sources[index] or pair.hypothesis is not hypothesis:
                    changed[index] = pair.reference, pair.hypothesis
                if pair.untangled is not None:
                    untangled[index] = pair.untangled
        return changed, untangled

    def count_in_order(self, hypotheses: Sequence[Text | None], confusions_in: Mask | None = None) -> Tally:
        """Counts errors with the words of both sides in the order given, even where people spoke at once."""
        hyps, lattices = self._normalize(hypotheses)
        refs = list(self.texts)
        remarked = self._tell_figures_apart(refs, hyps, hypotheses)
        covered = {}
        for index, hypothesis in enumerate(hypotheses) if self.scorer.partial_references else ():
            if part := self._covered_part(index, hypothesis, hyps[index]):
                hyps[index], covered[index] = part.text, part.description
                lattices.pop(index, None)

        searched: dict[int, Alignment] = {}
        omitted: dict[int, Omitted] = {}

        def search(index: int, hyp: Lattice | None = None) -> None:
            from earmark.scoring.search import best_alignment

            is_open = hyps[index] and index not in omitted and self.languages[index] == "en"
            optional = self._optional_words if is_open else None
            whole = remarked.get(index, self.texts[index])
            ref = self._lattices.get(index) or [refs[index] if index in omitted else whole]
            marked = partial(optional.marked, self._written[index]) if optional else tuple
            searched[index] = best_alignment(ref, hyp or [hyps[index]], self.scorer.costs, marked)
            refs[index], hyps[index] = searched[index].pair

        for index in {*self._lattices, *lattices}:
            if hypotheses[index] is not None:
                search(index, lattices.get(index))
        for index, respelled in self._respellings(refs, hyps, hypotheses):
            hyps[index] = respelled
            if index in searched:
                search(index)
        for index, optional in self.optional.items():
            # A system that wrote nothing has tidied nothing.
            if index not in searched and hyps[index] and hyps[index] != refs[index]:
                words = refs[index].split()
                places = omitted_words(words, hyps[index].split(), optional)
                omitted[index] = [(at, words.pop(at)) for at in reversed(places)][::-1]
                refs[index] = " ".join(words)
        if self.scorer.costs != "uniform":
            # With under two edits to spare, no other split is cheaper at any of these costs.
            plainly = Tally(refs, hyps, covered, searched).words
            spare = plainly.errors - abs(plainly.insertions - plainly.deletions)
            for index in set(np.flatnonzero(spare > 1).tolist()) - searched.keys():
                search(index)
        tally = Tally(refs, hyps, covered, searched, confusions_in, omitted, self._lengths)
        tally.keep_lengths({at: (self.texts[at], text) for at, text in remarked.items()})
        return tally

    def _tell_figures_apart(
        self, refs: list[str], hyps: list[str], hypotheses: Sequence[Text | None]
    ) -> dict[int, str]:
        """Changes the English pairs in which 20:15 would match 2015. Returns the references that changed."""
        if not (self.scorer.has_language_rules and "en" in self.clips_in):
            return {}
        said, heard = self._written, _plain_texts(hypotheses)[0]
        changed = {}
        for index in self._with_marked_figures | with_marked_figures(heard):
            if self.languages[index] == "en":
                ref, hyps[index] = told_apart(refs[index], hyps[index], (said[index], heard[index]))
                if ref != refs[index]:
                    refs[index] = changed[index] = ref
        return changed

    @cached_property
    def _with_marked_figures(self) -> set[int]:
        return with_marked_figures(self._written)

    def _covered_part(self, index: int, source: Text | None, text: str) -> CoveredPart | None:
        if not text or text == self.texts[index]:
            return None
        is_timed = as_transcript(source).timed_segments
        bounds = self.link(index, source, mixed_units(text)).bounds if is_timed else None
        return covered_part(self.texts[index], text, bounds, covered_times(self.sources[index]))

    def _respellings(
        self, refs: list[str], hyps: list[str], hypotheses: Sequence[Text | None]
    ) -> Iterator[tuple[int, str]]:
        """Yields the hypotheses respelled for compounds, then for the user's equivalences.

        The second pass sees what the caller stored from the first.
        """
        normalizer = self.scorer.normalizer
        if normalizer.merges_compounds and "en" in self.clips_in:
            yield from respellings(refs, hyps, self.clips_in["en"], (self.sources, hypotheses))
        for language, clips in self.clips_in.items() if self.scorer.has_language_rules else ():
            if language != "en":
                from earmark.scoring.readings import respelled_readings

                yield from respelled_readings(language, clips, (refs, hyps), (self.sources, hypotheses))
        for index, language in enumerate(self.languages) if normalizer.has_equivalences else ():
            same = normalizer.equivalences(language)
            if same and (respelled := respell_equivalents(refs[index], hyps[index], same)) != hyps[index]:
                yield index, respelled

    def _normalize(self, sources: Sequence[Text | None]) -> tuple[list[str], dict[int, Lattice]]:
        """Returns each text's normalised first reading, and the lattices of those with alternatives."""
        if len(sources) != len(self._tags):
            raise ValueError(f"{len(sources)} hypotheses for {len(self._tags)} references")
        normalize_all = self.scorer.normalizer.normalize_for_alignment
        texts, lattices = _plain_texts(sources)
        if self.scorer.has_language_rules and len(self.clips_in) != 1:
            for language, clips in self.clips_in.items():
                normalized = self._each_once([texts[at] for at in clips], language)
                for index, text in zip(clips, normalized, strict=True):
                    texts[index] = text
        else:
            texts = self._each_once(texts, self.languages[0] if self.scorer.has_language_rules else None)
        return texts, {
            index: normalize_lattice(lattice, normalize_all, self.languages[index])
            for index, lattice in lattices.items()
        }

    def _each_once(self, texts: list[str], language: str | None) -> list[str]:
        """Normalises the texts that are new, since systems often write just what another wrote."""
        normalizer, known = self.scorer.normalizer, self._normalized[language]
        if normalizer.name == "none" or len(texts) > _REMEMBERED_TEXTS:
            return normalizer.normalize_for_alignment(texts, language)
        if len(known) > _REMEMBERED_TEXTS:
            known.clear()
        new = list(filterfalse(known.__contains__, texts)) if known else texts
        normalized = normalizer.normalize_for_alignment(new, language)
        known.update(zip(new, normalized, strict=True))
        return normalized if len(new) == len(texts) else list(map(known.__getitem__, texts))


def _not_plain(sources: Sequence[Text | None]) -> Iterator[int]:
    """Yields the places of all but the bare strings."""
    return compress(count(), map(is_not, map(type, sources), repeat(str)))


def _plain_texts(sources: Sequence[Text | None]) -> tuple[list[str], dict[int, Lattice]]:
    """Returns each text's first reading, and the lattices of those that have alternatives."""
    texts: list[Any] = list(sources)
    lattices: dict[int, Lattice] = {}
    for index in _not_plain(sources):
        source = as_transcript(sources[index])
        texts[index] = source.text
        if lattice := source.lattice:
            lattices[index] = lattice
    return texts, lattices
