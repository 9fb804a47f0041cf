"""Whenever the page says that there is enough, the report names the same winner."""

import random

import pytest

from earmark.analysis.by_ear.corrections import Answer
from earmark.analysis.by_ear.disputes import disputes_of
from earmark.analysis.by_ear.listening import settled_errors
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import analyse
from tests.support.browser import opened
from tests.support.listener import answered, evaluation_of, write_run

pytestmark = pytest.mark.slow

# What was said, then what a system might write. The report joins, spells or drops what a listener may type.
PHRASES = {
    "en": [
        ("churchyards", "church yards", "church yawns", "courtyards"),
        ("twenty one", "21", "twenty", "plenty one"),
        ("colour", "color", "collar", "colon"),
        ("don't", "do not", "don", "won't"),
        ("um, yes", "yes", "guess", "yes yes yes"),
        ("今天", "今 天", "金天", "today"),
    ],
    "de": [
        ("Kirchhöfe", "Kirch Höfe", "Kirche", "Kirschhöfe"),
        ("zweiundzwanzig", "22", "zwanzig", "23"),
        ("fünf Kilometer", "5 km", "fünf kilo", "elf Meter"),
    ],
    "ko": [
        ("십삼 개", "13개", "십사 개", "14개"),
        ("시월", "10월", "사월", "시골"),
        ("규약", "규 약", "규역", "구역"),
    ],
}
SENTENCES = {
    "en": "and so when {} came over the hill",
    "de": "und als dann {} über den berg kam",
    "ko": "그리고 그때 {} 언덕을 넘어서",
}
_FIRST_ENOUGH = """(given) => {
  const answers = {};
  for (const [count, [key, heard]] of given.entries()) {
    answers[key] = { heard };
    const { winner } = standing(DATA.listening, answers);
    if (winner !== null) return [count + 1, DATA.systems[winner]];
  }
  return [null, null];
}"""
_COUNT_TYPED = """(typed) =>
  DATA.listening.disputes.map((span, at) => errorsIn(span, [typed[at]], DATA.listening.rule))"""


def made_up_run(chance, language):
    phrases = [
        chance.choice(PHRASES[language][: chance.choice([5, 5, 5, 6])])
        for _ in range(chance.randint(40, 120))
    ]
    sentence = SENTENCES[language].format
    systems = {
        name: [sentence(chance.choice(each[2:] if chance.random() < rate else each[:2])) for each in phrases]
        for name, rate in zip("abc", chance.sample([0.05, 0.6, 0.9], chance.choice([2, 3])), strict=False)
    }
    for texts in systems.values():
        if chance.random() < 0.3:
            texts[chance.randrange(len(texts))] = None
    references = [sentence(phrases[0][0]), *[None] * (len(phrases) - 1)] if chance.random() < 0.3 else None
    return systems, references, phrases


def made_up_answers(chance, evaluation, phrases, typed):
    """A listener who mostly picks what was said, but also types, errs, skips and leaves gaps."""
    sentence = SENTENCES[evaluation.config.language].format
    for span in (each.span for each in disputes_of(evaluation).spans):
        said = phrases[span.clip]
        wrong = [" ".join(evaluation.words(span.clip, sentence(each))) for each in said[2:]]
        right = [text for text in span.windows if not any(text in each for each in wrong)]
        if chance.random() < typed or not right:
            yield span.key, (sentence(chance.choice(said)).capitalize(),)
        elif (luck := chance.random()) > 0.01:
            yield span.key, () if luck < 0.03 else tuple(span.windows) if luck < 0.08 else (right[0],)


@pytest.mark.parametrize(
    ("language", "seed"),
    [*(("en", seed) for seed in (0, 1, 3, 4, 5, 6)), ("de", 0), ("de", 1), ("ko", 0), ("ko", 1)],
)
def test_enough_on_the_page_is_a_winner_in_the_report(browser, tmp_path, language, seed):
    chance = random.Random(seed)
    systems, references, phrases = made_up_run(chance, language)
    evaluation = evaluation_of(systems, references, language=language)
    offered = {text for each in disputes_of(evaluation).spans for text in each.span.windows}

    def winners(given):
        answers = {key: Answer("", heard) for key, heard in given}
        return analyse(Evaluation(*answered(evaluation, disputes=answers))).winners.accuracy

    is_whole = not references and all(map(all, systems.values()))
    with opened(browser, write_run(tmp_path, systems, references, language=language, plot=False)) as page:
        for typed in [0, 0, 0.05, 0.1, 0.2, 0.4]:
            given = list(made_up_answers(chance, evaluation, phrases, typed))
            count, winner = page.evaluate(_FIRST_ENOUGH, given)
            if count:
                assert winners(given[:count]) == [winner]
                # With nothing typed, the page stops no later than it has to.
                if is_whole and all(offered.issuperset(heard) for _, heard in given):
                    assert len(winners(given[: count - 1])) != 1
            assert count or typed or not is_whole


def test_what_the_page_counts_of_typed_text_is_what_the_report_counts(browser, tmp_path):
    chance = random.Random(0)
    words = """church yards churchyards colour color realise realize anaemia twenty one point dollars a the
        it's Ann's colour's anybody's don't um uh huh st dr mm hm oh may first u s us I x ray xray Phronsie
        well-fed 21 $5 no. half gonna cannot can not o'clock K II and percent of""".split()

    def phrase():
        return " ".join(chance.choices(words, k=chance.randint(0, 3)))

    systems = {name: [f"so when {phrase()} came over" for _ in range(150)] for name in "ab"}
    evaluation = evaluation_of(systems, language="en")
    disputes, counted = disputes_of(evaluation), 0
    with opened(browser, write_run(tmp_path, systems, language="en", plot=False)) as page:
        for _ in range(30):
            typed = [
                f"So when {(phrase() + ' ') * chance.choice([1, 1, 2])}came over" for _ in disputes.spans
            ]
            on_page = page.evaluate(_COUNT_TYPED, typed)
            answers = {
                each.span.key: Answer("", (text,)) for each, text in zip(disputes.spans, typed, strict=True)
            }
            in_report = settled_errors(evaluation, disputes, answers)[0].tolist()
            assert on_page == [row if own else None for own, row in zip(on_page, in_report, strict=True)]
            counted += sum(map(bool, on_page))
    assert counted > 500
