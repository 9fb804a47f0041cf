"""A model whose weights Earmark cannot see is asked again before its cached results are used."""

import random
from itertools import count
from pathlib import Path

import pytest
from tenacity import wait_none

import earmark
from earmark.execution import hosted_lane
from earmark.execution.spot_check import stand_out
from earmark.transcript import Transcript, plain
from tests.support.hearing import attempts_on
from tests.support.local_runs import model_of
from tests.support.mock_services import FAULTS, MockService
from tests.support.tones import hear, sentence, write_manifest

TEXTS = [sentence(8, seed) for seed in range(9)]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(hosted_lane, "BACKOFF", wait_none())
    with MockService() as service:
        service.own = service.system("openai:mine")
        yield service


def texts_of(system, texts=TEXTS, **settings):
    return [plain(each.transcript) for each in attempts_on(texts, system, **settings)]


def backwards(audio):
    return Transcript(" ".join(reversed(hear(audio).text.split())))


def wavering(recognise):
    """Ends each transcript on another digit."""
    calls = count()
    return lambda audio: Transcript(f"{recognise(audio).text} {next(calls) % 10}")


def test_an_unchanged_server_is_asked_for_a_few_clips_only(server):
    assert texts_of(server.own) == texts_of(server.own) == TEXTS
    assert len(server.requests) == 9 + 3


def test_a_changed_server_is_heard_afresh_and_then_cached_again(server):
    texts_of(server.own)
    server.recognise = backwards
    assert texts_of(server.own) == [" ".join(text.split()[::-1]) for text in TEXTS]
    assert all(each.cached for each in attempts_on(TEXTS, server.own))


def test_a_change_retires_the_clips_that_the_run_did_not_have(server):
    texts_of(server.own)
    server.recognise = backwards
    texts_of(server.own, TEXTS[:2])
    assert not any(each.cached for each in attempts_on(TEXTS[2:], server.own, recheck=False))


def test_old_steps_are_checked_beside_many_that_the_changed_model_stored(server):
    texts_of(server.own, TEXTS[4:5])
    server.recognise = backwards
    texts_of(server.own, TEXTS[:4] + TEXTS[5:])
    assert texts_of(server.own)[4] != TEXTS[4]


def test_a_server_that_never_repeats_itself_keeps_its_cache_until_it_changes(server):
    server.recognise = wavering(hear)
    first = texts_of(server.own)
    assert texts_of(server.own) == first
    server.recognise = wavering(backwards)
    assert not any(each.cached for each in attempts_on(TEXTS, server.own))


@pytest.mark.parametrize(("changed", "least", "most"), [(0, 0, 8), (0.5, 90, 100)])
def test_a_change_no_larger_than_a_models_own_wavering_is_found_in_many_steps(changed, least, most):
    rng = random.Random(0)

    def answer(first):
        return first + "".join(rng.choices("ab", (26, 1), k=8))

    def step():
        first = "y" if rng.random() < changed else "x"
        return answer("x"), [answer(first) for _ in range(4)]

    assert least <= sum(stand_out([step() for _ in range(30)]) for _ in range(100)) <= most


def test_a_server_that_now_fails_is_refused_and_its_cache_is_kept(server):
    texts_of(server.own)
    server.fault = lambda request: FAULTS["server error"]
    with pytest.raises(earmark.InputError, match=r"openai:mine gave no answer.*HTTP 500.*--no-recheck"):
        texts_of(server.own)
    assert texts_of(server.own, recheck=False) == TEXTS


@pytest.mark.parametrize(("model", "settings"), [("whisper-1", {}), ("mine", {"prices": ["paid=0.01"]})])
def test_what_is_billed_is_never_asked_again(server, model, settings):
    for _ in range(2):
        texts_of(server.system(f"paid=openai:{model}"), **settings)
    assert len(server.requests) == 9


def without_usage(server, text):
    """Answers as whisper.cpp's server does."""
    server.replay = {"text": text}


def test_a_changed_server_under_a_priced_name_is_heard_afresh(server):
    for text in "old", "old", "new":
        without_usage(server, text)
        assert texts_of(server.system("openai:whisper-1")) == [text] * 9
    assert len(server.requests) == 9 + 3 + 4 * 4 + 9


@pytest.mark.parametrize(
    ("options", "prices"),
    [({"api_key_env": "PROXY_KEY"}, []), ({"self_hosted": "false"}, []), ({}, ["openai:whisper-1=0.01"])],
)
def test_a_server_with_any_sign_of_a_bill_is_not_asked_again(server, monkeypatch, options, prices):
    monkeypatch.setenv("PROXY_KEY", "proxy-key-0123456789")
    without_usage(server, "old")
    for _ in range(2):
        texts_of(server.system("paid=openai:whisper-1", **options), prices=prices)
    assert len(server.requests) == 9


def test_checking_a_server_that_may_be_a_proxy_is_estimated_and_keeps_to_the_cap(server, capsys):
    without_usage(server, "old")
    manifest, system = write_manifest("set", TEXTS), server.system("openai:whisper-1")
    earmark.transcribe(manifest, system)
    with pytest.raises(earmark.InputError, match=r"no room to check.*self_hosted=true"):
        earmark.transcribe(manifest, system, max_spend=0)
    assert len(server.requests) == 9
    assert "Estimate: checking the cache of openai:whisper-1" in capsys.readouterr().err


def test_a_change_to_any_one_clip_is_found_within_four_runs(server):
    texts_of(server.own)
    server.recognise = lambda audio: backwards(audio) if hear(audio).text == TEXTS[3] else hear(audio)
    assert [texts_of(server.own) for _ in range(4)][-1][3] == " ".join(TEXTS[3].split()[::-1])


def test_a_listed_model_at_a_private_address_says_how_it_is_priced(server, capsys):
    for options, is_said in ({}, True), ({"self_hosted": "false"}, False), ({"self_hosted": "true"}, False):
        earmark.transcribe(write_manifest("set", TEXTS[:1]), server.system("openai:whisper-1", **options))
        assert ("add self_hosted=true" in capsys.readouterr().err) == is_said


def test_a_dry_run_asks_nothing(server):
    texts_of(server.own)
    assert earmark.run(write_manifest("set", TEXTS), server.own, dry_run=True).systems == []
    assert len(server.requests) == 9


@pytest.mark.slow
@pytest.mark.parametrize("system", ["python:say.py:hear", "command:sh say.sh"])
def test_own_code_that_reads_an_unnamed_file_is_heard_afresh(system):
    Path("say.py").write_text("def hear(audio):\n    return open('state').read()")
    Path("say.sh").write_text("cat state")
    manifest = write_manifest("set", ["ant", "bee"])
    for word in "old", "new":
        Path("state").write_text(word)
        assert [each.text for each in earmark.transcribe(manifest, system).transcripts] == [word, word]


@pytest.mark.parametrize("system", ["python:code/say.py:hear", "command:python code/say.py"])
@pytest.mark.parametrize(
    ("named", "weights"),
    [("best.pt", "best.pt"), ("best.pt", "code/best.pt"), ("runs/last", "runs/last/model.safetensors")],
)
def test_weights_that_the_source_names_are_in_the_key(system, named, weights):
    for file in "code/say.py", weights:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path("code/say.py").write_text(f"WEIGHTS, LOG = {named!r}, 'log.txt'\ndef hear(audio): ...")
    keys = []
    for content, log in ("old", "1"), ("old", "2"), ("new", "2"):
        Path(weights).write_text(content)
        Path("log.txt").write_text(log)
        keys.append(model_of(system).key)
    assert keys[0] == keys[1] != keys[2]
