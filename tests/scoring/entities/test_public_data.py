import json
from collections import defaultdict

import pytest

import earmark
from earmark.datasets.pairing import pair_transcripts
from earmark.scoring.entities.names import NAME_TAGS
from earmark.scoring.metrics.entity_rates import NAMES, NUMBERS
from earmark.scoring.scorer import Scorer

pytestmark = pytest.mark.slow


def test_word_error_rates_on_rare_words_and_on_others_are_the_published_ones(data):
    folder = data / "librispeech-hyps/fbai-is21"
    lines = (folder / "test-clean.rare-words.tsv").read_text().splitlines()
    terms = [word for line in lines for word in json.loads(line.partition("\t")[2])]
    systems = [folder / f"test-clean.{name}.tsv" for name in ("b1.rnnt_baseline", "s2.b1+wfst.biasing_100")]
    results = earmark.score(folder / "test-clean.ref.tsv", *systems, terms=terms, normalizer="none")
    rates = [
        100 * words.rate for each in results.text_metrics for words in (each.term_words, each.other_words)
    ]
    assert rates == pytest.approx([14.08, 2.37, 9.41, 2.28], abs=0.1)


def leads_into_a_number(words, covered):
    """Rev tags "approximately $600,000" as two amounts, of which the first has no numeral."""
    return covered.isdisjoint(words) and max(words) + 1 in covered


def test_the_entities_that_rev_tagged_are_found_without_the_tags(data):
    calls = data / "earnings21/transcripts/nlp_references"
    found = defaultdict(list)
    tuned_on = {"4320211", "4341191", "4366522", "4387332"}
    for clip in pair_transcripts(calls, [calls]).clips:
        if clip.id in tuned_on:
            continue
        references = Scorer().prepare([clip.reference.text], ["en"])
        tokens, tagged = references.link(0, clip.reference, references.texts[0].split()), defaultdict(set)
        for at, word in enumerate(tokens.words):
            for tag in word.tags:
                tagged[tag].add(at)
        for metric, kinds in ((NUMBERS, {"MONEY", "PERCENT", "YEAR", "CARDINAL"}), (NAMES, NAME_TAGS)):
            spans = metric.mentions(references).spans()
            covered = {
                at for start, stop in spans for at in range(tokens.first[start], tokens.stop[stop - 1])
            }
            found[metric] += [
                not covered.isdisjoint(words)
                for tag, words in tagged.items()
                if tag.kind in kinds and not (metric is NUMBERS and leads_into_a_number(words, covered))
            ]
    assert len(found[NUMBERS]) > 1850
    assert sum(found[NUMBERS]) / len(found[NUMBERS]) > 0.99
    assert sum(found[NAMES]) / len(found[NAMES]) > 0.96
