"""Speaker labels and term lists are asked for as each vendor documents, and are priced in."""

from pathlib import Path

import pytest

import earmark
from earmark.config.cost import CostConfig
from earmark.config.schema import Config
from earmark.config.scoring import ScoringConfig
from earmark.errors import InputError
from earmark.prices import load_prices
from earmark.recipes.system import build_systems
from tests.support.hearing import attempts_on
from tests.support.tones import sentence, write_manifest

LABELLERS = [
    "deepgram:nova-3",
    "assemblyai:universal-2",
    "elevenlabs:scribe_v2",
    "mistral:voxtral-mini-2602",
    "openai:gpt-4o-transcribe-diarize",
]
TERMS = ["Zürich", "AT&T Labs"]


def term_list(terms=TERMS):
    Path("terms.txt").write_text("\n".join(terms), "utf-8")
    return "terms.txt"


@pytest.mark.parametrize("system", LABELLERS)
def test_a_service_says_who_spoke(serve, system):
    (heard,) = attempts_on(["ant owl bee"], serve().system(system), speakers=True, language="en")
    first, second, third = (segment.speaker for segment in heard.transcript.segments)
    assert first and second and first == third != second


@pytest.mark.slow
def test_a_long_recording_goes_whole_or_its_labels_are_marked_as_split(serve):
    roomy, cramped, text = serve(), serve(max_seconds=500), sentence(1600)
    systems = roomy.system("deepgram:nova-3"), cramped.system("deepgram:nova-3")
    whole, split = (each.transcript for each in attempts_on([text], *systems, speakers=True))
    assert [request.seconds for request in roomy.requests] == [640]
    assert whole.text == split.text == text
    assert (whole.split_speakers, split.split_speakers) == (False, True)


def test_a_system_that_cannot_label_is_asked_as_before(serve):
    service = serve()
    systems = service.system("groq:whisper-large-v3"), service.system("deepgram:nova-3", mode="chunked")
    attempts_on(["ant"], *systems)
    assert all(each.cached for each in attempts_on(["ant"], *systems, speakers=True))
    with pytest.raises(InputError, match="labels no speakers"):
        attempts_on(["ant"], service.system("groq:whisper-large-v3", speakers=True))


@pytest.mark.parametrize(
    ("system", "field", "sent"),
    [
        ("deepgram:nova-3", "keyterm", TERMS),
        ("deepgram:nova-2", "keywords", TERMS),
        ("assemblyai:universal-2", "keyterms_prompt", TERMS),
        ("elevenlabs:scribe_v2", "keyterms", TERMS),
        ("mistral:voxtral-mini-2602", "context_bias", ["Zürich", "AT&T_Labs"]),
        ("openai:gpt-transcribe", "keywords[]", TERMS),
        ("openai:gpt-4o-transcribe", "prompt", ["Zürich, AT&T Labs."]),
        ("groq:whisper-large-v3", "prompt", ["Zürich, AT&T Labs."]),
    ],
)
def test_only_the_biased_twin_is_sent_the_list(serve, system, field, sent):
    service = serve()
    heard = attempts_on(["ant"], service.system(f"a={system}"), bias=True, terms=term_list())
    assert [(each.system, each.status) for each in heard] == [("a", "ok"), ("a+terms", "ok")]
    fields = [each.query or each.form or each.json for each in service.billed]
    assert sorted(each.get(field, []) for each in fields) == [[], sent]


def test_the_list_is_part_of_the_key(serve):
    system = serve().system("deepgram:nova-3", bias=True)
    lists = ["ant"], ["bee"], ["ant"]
    assert [attempts_on(["ant"], system, terms=term_list(each))[0].cached for each in lists] == [0, 0, 1]


@pytest.mark.parametrize(
    ("system", "options", "terms", "message"),
    [
        ("deepgram:nova-3", {}, None, "Add --terms FILE"),
        ("openai:gpt-4o-transcribe-diarize", {}, TERMS, "takes no list of terms"),
        ("openai:whisper-1", {"prompt": "Hello"}, TERMS, "sent the terms as its prompt"),
        ("deepgram:nova-3", {}, [f"term{n:04}" for n in range(120)], "the first 110 of the list's 120"),
        ("assemblyai:universal-2", {}, list(map(str, range(201))), "at most 200 terms, and the list has 201"),
        ("elevenlabs:scribe_v2", {}, ["a b c d e f"], "at most 5 words, unlike 'a b c d e f'"),
        ("elevenlabs:scribe_v2", {}, ["a" * 51], "at most 50 characters"),
        ("elevenlabs:scribe_v2", {}, ["<b>"], "no term with '<'"),
    ],
)
def test_a_list_that_does_not_fit_is_refused_unsent(serve, system, options, terms, message):
    service = serve()
    with pytest.raises(InputError, match=message):
        attempts_on(["ant"], service.system(system, bias=True, **options), terms=terms and term_list(terms))
    assert not service.requests


@pytest.mark.slow
def test_whispers_prompt_is_counted_in_its_own_tokens(serve):
    service = serve()
    system = service.system("openai:whisper-1", bias=True)
    with pytest.raises(InputError, match="takes 220 tokens of terms, and the list has 2"):
        attempts_on(["ant"], system, terms=term_list(f"X{n}-B{n}" for n in range(40)))  # 340 bytes.
    assert not service.requests
    plain_words = [f"international development {n}" for n in range(30)]  # 900 bytes.
    assert attempts_on(["ant"], system, terms=term_list(plain_words))[0].status == "ok"


def test_add_ons_are_in_the_estimate_and_the_bill(serve):
    service, manifest = serve(), write_manifest("clips", ["ant bee cat dog eel"])
    systems = [service.system("d=deepgram:nova-3"), service.system("e=elevenlabs:scribe_v2")]
    settings = {"speakers": True, "bias": True, "terms": term_list(map(str, range(101)))}
    dollars = [2 * 0.378 / 3600, 2 * 0.456 / 3600, 2 * 0.22 / 3600, 20 * 0.264 / 3600]
    assert earmark.run(manifest, systems, dry_run=True, **settings).cost_usd == pytest.approx(sum(dollars))
    costs = earmark.run(manifest, systems, plot=False, **settings).costs
    assert [each.cost_usd for each in costs.systems] == pytest.approx(dollars)


def test_a_users_price_is_for_the_model_or_for_it_with_its_add_ons():
    def hourly(given, key):
        return load_prices(CostConfig(prices=(given,))).get(key).by_time(3600)

    assert hourly("deepgram:nova-3=0.01", "deepgram:nova-3+speakers") == pytest.approx(0.72)
    assert hourly("deepgram:nova-3+speakers=0.01", "deepgram:nova-3+speakers") == pytest.approx(0.6)
    assert load_prices(CostConfig()).get("groq:whisper-large-v3+speakers") is None


@pytest.mark.parametrize("option", ["mode=offline", "mode=chunked", "pipeline=subtitles"])
def test_a_surcharge_is_added_to_the_price_that_the_language_chooses(option):
    config = Config(scoring=ScoringConfig(terms=term_list()))
    system = f"deepgram:nova-3?language=multi&{option}"
    plain, biased = build_systems([system, f"{system}&bias=true"], config)
    assert plain.recipe.model.traits.price_key == "deepgram:nova-3?language=multi"
    price = load_prices(config.cost).get(biased.recipe.model.traits.price_key)
    assert price.by_time(60) == pytest.approx(0.0052 + 0.0013)
