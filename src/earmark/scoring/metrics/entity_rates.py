"""Errors in the things that matter most: numbers, names and key terms. Each is right only as a whole."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from earmark.arrays import Ints, Mask
from earmark.scoring.alignment import CountRow
from earmark.scoring.counts import Counts, Hits
from earmark.scoring.edit_table import EditedTexts, EditTable, clip_of, position, unit_of
from earmark.scoring.entities.capitals import capitals_show_names
from earmark.scoring.entities.matching import EntityErrors, Mishap, errors_between, same_entities
from earmark.scoring.entities.mentions import Mentions, phrase_mentions
from earmark.scoring.entities.names import find_names
from earmark.scoring.entities.numbers import number_finder
from earmark.scoring.entities.terms import find_terms
from earmark.scoring.metrics.base import Metric, Pairs, Places
from earmark.scoring.normalizers.phrases import Phrases, stem_pieces
from earmark.scoring.scorer import References
from earmark.scoring.units import mixed_units
from earmark.transcript import plain

_FALSE_ALARMS = "the terms that only the hypotheses have"


class EntityRate(Metric):
    """The wrong, dropped and invented entities of one kind, over those that the reference has."""

    rates_inventions = True
    """Whether invented ones count as errors. They are listed either way."""

    def __init__(self) -> None:
        self._mentions: WeakKeyDictionary[References, Mentions] = WeakKeyDictionary()

    @abstractmethod
    def why_unknown(self, references: References) -> str | None:
        """Why such entities cannot be told in these references, as a clause. None if they can."""

    @abstractmethod
    def _find(self, references: References) -> Mentions: ...

    @abstractmethod
    def _compare(self, pairs: Pairs, said: Mentions) -> EntityErrors: ...

    def mentions(self, references: References) -> Mentions:
        """Returns the references' entities, which are found once for all systems."""
        if references not in self._mentions:
            self._mentions[references] = self._find(references)
        return self._mentions[references]

    def errors(self, pairs: Pairs) -> EntityErrors:
        """Returns one system's errors."""
        pairs = pairs.in_reference_order()
        if self not in pairs.tally.memo:
            pairs.tally.memo[self] = self._compare(pairs, self.as_read(pairs))
        found: EntityErrors = pairs.tally.memo[self]
        return found

    def as_read(self, pairs: Pairs) -> Mentions:
        """Returns the references' entities in the readings that this system was scored against.

        One that was free to omit, and was, is an empty span.
        """
        pairs = pairs.in_reference_order()
        found = self.mentions(references := pairs.references)
        readings = EditTable.between(references.texts, pairs.tally.refs, _clips(found.starts))
        return Mentions(*readings.reference.counterparts(found.starts, found.stops), found.phrases)

    def obstacle(self, references: References) -> str | None:
        if why := self.why_unknown(references):
            return why
        return None if self.mentions(references) else f"the references have no {self.unit}s"

    def count(self, pairs: Pairs) -> Counts:
        clips = len(pairs.tally.refs)
        size = np.bincount(
            clip_of(self.mentions(pairs.in_reference_order().references).starts), minlength=clips
        )
        errors = self._rated(pairs)
        places = clip_of(errors.reference_spans[:, 0])
        return Counts(
            size, *(np.bincount(places[errors.mishaps == each], minlength=clips) for each in Mishap)
        )

    def places(self, pairs: Pairs, index: int) -> Places:
        size = max(len(mixed_units(pairs.in_reference_order().references.texts[index])), 1)
        said, wrong, _ = self._units_in(pairs, index, size)
        return Places((said + 0.5) / size, (wrong + 0.5) / size)

    def by_speaker(self, pairs: Pairs, index: int) -> dict[str | None, CountRow]:
        """Shares one clip's counts out. An entity is its first word's speaker's."""
        references = pairs.in_reference_order().references
        tokens = references.link(index, references.sources[index], mixed_units(references.texts[index]))
        speakers = tokens.speakers or [None]
        said, wrong, mishaps = self._units_in(pairs, index, len(speakers))
        sizes, subs, dels, ins = (
            Counter(speakers[at] for at in own.tolist())
            for own in (said, *(wrong[mishaps == each] for each in Mishap))
        )
        return {each: (sizes[each], subs[each], dels[each], ins[each]) for each in set(speakers)}

    def _units_in(self, pairs: Pairs, index: int, size: int) -> tuple[Ints, Ints, Ints]:
        """Returns where in one reference of that size each entity and each error is, and each mishap."""
        starts, errors = self.mentions(pairs.in_reference_order().references).starts, self._rated(pairs)
        # A wrong entity lies exactly where the reference has it, whichever reading the system took.
        wrong = np.where(
            errors.mentions < 0, errors.reference_spans[:, 0], np.append(starts, 0)[errors.mentions]
        )
        said, own = (unit_of(each[clip_of(each) == index]).clip(max=size - 1) for each in (starts, wrong))
        return said, own, errors.mishaps[clip_of(wrong) == index]

    def _rated(self, pairs: Pairs) -> EntityErrors:
        errors = self.errors(pairs)
        return errors if self.rates_inventions else errors[errors.mishaps != Mishap.INVENTED]


class NumberRate(EntityRate):
    """Numbers, which are right in value, sign and unit."""

    name, label, unit = "numbers", "number error rate", "number"

    def why_unknown(self, references: References) -> str | None:
        if not references.scorer.has_language_rules:
            return "only the normaliser `auto` reads a number's value, sign and unit"
        if not any(map(number_finder, references.clips_in)):
            return "Earmark has no number rules for the references' language"
        return None

    def _find(self, references: References) -> Mentions:
        return self._in_clips(references, references.texts, references.clips_in, _new_speakers(references))

    def _compare(self, pairs: Pairs, said: Mentions) -> EntityErrors:
        table, languages = pairs.tally.edits, pairs.references.languages
        finders = list(filter(None, map(number_finder, pairs.references.clips_in)))
        side = table.hypothesis
        telling = {
            unit for unit in set(side.edited_units) for each in finders if each.may_change_a_number(unit)
        }
        is_telling = np.fromiter(map(telling.__contains__, side.edited_units), bool)
        is_broken = table.reference.is_broken(said.starts, said.stops)
        clips = defaultdict(list)
        for clip in _clips(side.edited[is_telling], said.starts[is_broken]):
            clips[languages[clip]].append(clip)
        # Where one speaker's number follows another's, the hypothesis is parted as the reference is.
        cuts = said.starts[1:][(said.starts[1:] == said.stops[:-1]) & (said.starts < said.stops)[:-1]]
        if len(cuts):
            cuts = np.unique(table.reference.counterparts(cuts, cuts + 1)[0])
        written = self._in_clips(pairs.references, side.texts, clips, cuts)
        written = written[side.is_edited(written.starts, written.stops)]

        def value(side: EditedTexts, mentions: Mentions, at: int) -> Hashable:
            start, stop = int(mentions.starts[at]), int(mentions.stops[at])
            finder = number_finder(languages[clip_of(start)])
            return finder and finder.value(side.units(start, stop))

        is_right, is_matched = same_entities(table, said, written, value)
        return errors_between(table, said, is_right, written[~is_matched], may_grow=True)

    def _in_clips(
        self, references: References, texts: Sequence[str], clips: dict[str | None, list[int]], cuts: Ints
    ) -> Mentions:
        languages = clips if references.scorer.has_language_rules else {}
        vocabulary = references.scorer.normalizer.vocabulary
        spans = [
            each.parted(each.spans(texts, own, vocabulary), texts, cuts, vocabulary)
            for language, own in languages.items()
            if (each := number_finder(language))
        ]
        return Mentions.of(np.concatenate(spans) if spans else [])


class NameRate(EntityRate):
    """Names, which are right in every word. Capitals and possessives do not count."""

    name, label, unit = "names", "name error rate", "name"
    # Only a system that writes capitals can be seen to invent a name, and it must not lose by that.
    rates_inventions = False

    def why_unknown(self, references: References) -> str | None:
        if self.mentions(references):
            return None
        if any(map(capitals_show_names, references.clips_in)):
            return "the references neither tag a name nor show one by its capitals"
        return "the references tag no names, and in their language capitals do not show them"

    def _find(self, references: References) -> Mentions:
        return find_names(references, dict(enumerate(references.sources)), references.texts)

    def _compare(self, pairs: Pairs, said: Mentions) -> EntityErrors:
        table = pairs.tally.edits
        is_right = np.zeros(len(said), dtype=bool)
        is_broken = table.reference.is_broken(said.starts, said.stops)
        is_right[is_broken] = self._written_anyway(table, said[is_broken])
        written = self._capitalised(pairs)
        # A name in place of other words may be a name that the reference does not mark as one.
        starts, stops = table.hypothesis.counterparts(written.starts, written.stops)
        return errors_between(table, said, is_right, written[starts == stops])

    def _written_anyway(self, table: EditTable, names: Mentions) -> Mask:
        """Tells which of these names the hypothesis has in their stretch, though not aligned with them."""
        spellings = [stem_pieces(" ".join(table.reference.units(*span))) for span in names.spans()]
        phrases, hyps = list(map(" ".join, spellings)), table.hypothesis.texts
        likely: dict[int, dict[str, list[str]]] = defaultdict(dict)
        for clip, phrase, spelling in zip(clip_of(names.starts).tolist(), phrases, spellings, strict=True):
            if all(map(hyps[clip].__contains__, spelling)):
                likely[clip][phrase] = spelling
        found = phrase_mentions((clip, hyps[clip], Phrases(own.items())) for clip, own in likely.items())
        said = Mentions(names.starts, names.stops, phrases)
        return same_entities(table, said, _broken(table.hypothesis, found), _phrase)[0]

    def _capitalised(self, pairs: Pairs) -> Mentions:
        """Finds the hypotheses' names, in the clips where an inserted word has a capital."""
        side, sources = pairs.tally.edits.hypothesis, {}
        if self.why_unknown(pairs.references):
            return Mentions.of([])
        inserted = defaultdict(list)
        places = side.edited.searchsorted(side.unpaired).tolist()
        for clip, at in zip(clip_of(side.unpaired).tolist(), places, strict=True):
            inserted[clip].append(side.edited_units[at])
        for clip, words in inserted.items():
            if (reference := plain(pairs.references.sources[clip])) != reference.lower():
                text = plain(source := pairs.hypotheses[clip])
                if source and any(word.title() in text or word.upper() in text for word in words):
                    sources[clip] = source
        return find_names(pairs.references, sources, side.texts)


class TermWords(NamedTuple):
    """A word error rate's counts, apart for the words of key terms and for all others."""

    in_terms: Counts
    elsewhere: Counts


class TermRate(EntityRate):
    """The user's key terms, which are right in every word."""

    name, label, unit = "terms", "term error rate", "key term"

    def why_unknown(self, references: References) -> str | None:
        return None if references.scorer.terms else "no key terms were given, with --terms"

    def hits(self, pairs: Pairs, scored: Mask) -> dict[str, Hits]:
        """Counts how often each term is in the scored clips' references and hypotheses, and is right."""
        pairs = pairs.in_reference_order()
        said, errors = self.mentions(pairs.references), self.errors(pairs)
        is_right = np.ones(len(said), dtype=bool)
        is_right[errors.mentions[errors.mentions >= 0]] = False
        correct, expected, false = (
            Counter(compress(each.phrases, scored[clip_of(each.starts)].tolist()))
            for each in (said[is_right], said, pairs.tally.memo[_FALSE_ALARMS])
        )
        terms = pairs.references.scorer.terms
        return {term: Hits(correct[term], expected[term], correct[term] + false[term]) for term in terms}

    def word_counts(self, pairs: Pairs) -> TermWords:
        """Splits each clip's word errors. An insertion is among the terms' if it is part of a term."""
        pairs = pairs.in_reference_order()
        table, said, tally = pairs.tally.edits, self.as_read(pairs), pairs.tally
        written = find_terms(pairs.references, tally.hyps, _clips(table.reference.gaps))
        words = _positions(said)
        edited, deleted = (
            np.intersect1d(words, each) for each in (table.reference.edited, table.reference.unpaired)
        )
        inserted = np.intersect1d(_positions(written), table.hypothesis.unpaired)
        columns = words, np.setdiff1d(edited, deleted), deleted, inserted
        own = Counts(*(np.bincount(clip_of(each), minlength=len(tally.refs)) for each in columns))
        every = np.setdiff1d(table.reference.edited, table.reference.unpaired), table.reference.unpaired
        errors = (np.bincount(clip_of(each), minlength=len(own)) for each in (*every, table.reference.gaps))
        return TermWords(own, Counts(*np.subtract([tally.mixed.size, *errors], own.columns)))

    def _find(self, references: References) -> Mentions:
        clips = range(len(references.texts) if references.scorer.terms else 0)
        return find_terms(references, references.texts, clips)

    def _compare(self, pairs: Pairs, said: Mentions) -> EntityErrors:
        table = pairs.tally.edits
        clips = (
            _clips(table.hypothesis.edited, table.hypothesis.gaps) if pairs.references.scorer.terms else ()
        )
        written = _broken(table.hypothesis, find_terms(pairs.references, pairs.tally.hyps, clips))
        is_right, is_matched = same_entities(table, said, written, _phrase)
        pairs.tally.memo[_FALSE_ALARMS] = written[~is_matched]
        return errors_between(table, said, is_right, written[~is_matched])


def _new_speakers(references: References) -> Ints:
    """Returns the position of each word at which somebody else begins. No number runs on across one."""
    starts = []
    for clip, source in references.transcripts.items():
        if len({segment.speaker for segment in source.segments}) > 1:
            speakers = references.link(clip, source, mixed_units(references.texts[clip])).speakers
            starts += [
                position(clip, at) for at, (last, own) in enumerate(pairwise(speakers), 1) if last != own
            ]
    return np.array(starts, dtype=np.int64)


def _phrase(side: EditedTexts, mentions: Mentions, at: int) -> str:
    return mentions.phrases[at]


def _broken(side: EditedTexts, mentions: Mentions) -> Mentions:
    """Keeps the mentions that differ from the other side. Words that match are never an error."""
    return mentions[side.is_broken(mentions.starts, mentions.stops)]


def _clips(*positions: Ints) -> Iterable[int]:
    clips: list[int] = np.flatnonzero(np.bincount(clip_of(np.concatenate(positions)))).tolist()
    return clips


def _positions(mentions: Mentions) -> Ints:
    """Returns the position of every unit that is in a mention."""
    return np.array(sorted({at for span in mentions.spans() for at in range(*span)}), dtype=np.int64)


NUMBERS, NAMES, TERMS = ENTITY_RATES = NumberRate(), NameRate(), TermRate()
