"""One try of one stream, against a server that holds it to each vendor's protocol."""

import asyncio
import time

import numpy as np
import pytest

from earmark.backends.base import Task, TryAgain
from earmark.backends.hosted.failures import RateLimited, Stalled
from earmark.config.load import load_config
from earmark.errors import InputError, StepFailed, SystemStopped
from earmark.recipes.system import build_systems
from tests.support.live_services import KEY, MODELS, LiveServer, Script

AUDIO = np.zeros(5700, np.float32)


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("LIVE_KEY", KEY)


def model_of(system, **settings):
    return build_systems([system], load_config("run", {"mode": "live", **settings}, None, ()))[0].recipe.model


def play(models, audio=AUDIO, **params):
    async def each():
        tries = (model.backend.execute(Task("play_stream", audio, params)) for model in models)
        return await asyncio.gather(*tries, return_exceptions=True)

    return asyncio.run(each())


@pytest.mark.slow
def test_every_vendor_gives_the_same_partials_and_finals_no_sooner_than_the_audio_was_spoken():
    with LiveServer() as server:
        replies = play([model_of(server.system(vendor)) for vendor in MODELS])
    for reply in replies:
        events = [event for event in reply.value.events if event.text]
        assert [event[1:] for event in events] == [
            (0, "good", False),
            (0, "good morning", True),
            (1, "to", False),
            (1, "to you", True),
        ]
        assert all(event.at >= due for event, due in zip(events, (0.1, 0.2, 0.3, 0.356), strict=True))
    assert [reply.usage.seconds >= 1 for reply in replies] == [vendor == "assemblyai" for vendor in MODELS]


@pytest.mark.slow
def test_language_terms_and_end_of_turn_reach_each_vendor(write):
    systems = [
        "deepgram",
        "deepgram:flux-general-multi",
        "elevenlabs",
        "speechmatics",
        "openai:gpt-transcribe",
    ]
    settings = {"terms": str(write("terms.txt", "Acme Corp")), "end_of_turn": "service"}
    with LiveServer(Script(())) as server:
        for vendor in [*systems, "assemblyai:universal-3-6-pro"]:
            model = model_of(server.system(vendor, "bias=true", "a"), **settings)
            assert play([model], AUDIO[:10], language="de", find_end=True)[0].value.text
    nova, flux, elevenlabs, speechmatics, openai, assemblyai = server.calls
    assert (nova.query["language"], nova.query["mip_opt_out"]) == (["de"], ["true"])
    assert flux.query["language_hint"] == ["de"]
    assert nova.query["keyterm"] == flux.query["keyterm"] == elevenlabs.query["keyterms"] == ["Acme Corp"]
    assert (elevenlabs.query["language_code"], elevenlabs.query["commit_strategy"]) == (["de"], ["vad"])
    assert speechmatics.settings["additional_vocab"] == [{"content": "Acme Corp"}]
    assert speechmatics.settings["language"] == "de" and speechmatics.settings["conversation_config"]
    assert openai.settings["turn_detection"] == {"type": "server_vad"}
    assert openai.settings["transcription"] == {
        "model": "gpt-transcribe",
        "languages": ["de"],
        "keywords": ["Acme Corp"],
    }
    assert assemblyai.query["keyterms_prompt"] == ['["Acme Corp"]']
    assert assemblyai.query["language_codes"] == ['["de"]']


@pytest.mark.slow
def test_a_commit_of_elevenlabs_own_that_comes_after_the_signal_does_not_end_the_stream():
    with LiveServer(Script(((0.3, "good", True),), delay=0.15, last="morning", last_delay=0.15)) as server:
        [reply] = play([model_of(server.system("elevenlabs"))])
    assert reply.value.text == "good morning"


@pytest.mark.slow
def test_silence_after_a_turn_that_openai_has_ended_is_not_transcribed():
    with LiveServer(Script(((0.1, "good morning", True),), last="Thank you.")) as server:
        [reply] = play([model_of(server.system("openai:gpt-transcribe"))], np.tile(AUDIO, 4), find_end=True)
    assert reply.value.text == "good morning"


def test_with_format_turns_the_formatted_turn_is_the_final_one():
    with LiveServer() as server:
        [reply] = play([model_of(server.system("assemblyai", "format_turns=true"))])
    assert [event.text for event in reply.value.events if event.final] == ["Good morning.", "To you."]


FAULTS = [
    ("deepgram", 401, SystemStopped, False),
    ("deepgram", 302, SystemStopped, False),
    ("deepgram", 429, RateLimited, False),
    ("deepgram", 503, TryAgain, False),
    ("deepgram", "drop", TryAgain, True),
    ("deepgram", "hang up", TryAgain, True),
    ("flux", "hang up", TryAgain, True),
    ("deepgram", {"type": "Results"}, TryAgain, True),
    ("deepgram", (1011, "NET-0001"), TryAgain, True),
    ("deepgram", (1008, "DATA-0000"), StepFailed, True),
    ("assemblyai", (4002, "Insufficient Funds"), SystemStopped, True),
    ("assemblyai", (1008, "Unauthorized Connection"), SystemStopped, True),
    ("assemblyai", (1008, "Too many concurrent sessions"), RateLimited, True),
    ("assemblyai", {"type": "Error", "error_code": 3006, "error": "bad message"}, StepFailed, True),
    ("openai", {"type": "error", "error": {"code": "insufficient_quota"}}, SystemStopped, True),
    ("elevenlabs", {"message_type": "auth_error", "error": f"bad key {KEY}"}, SystemStopped, True),
    ("elevenlabs", {"message_type": "rate_limited", "error": "later"}, RateLimited, True),
    ("elevenlabs", {"message_type": "chunk_size_exceeded", "error": "no"}, StepFailed, True),
    ("speechmatics", (4005, "quota_exceeded"), RateLimited, True),
    ("speechmatics", {"message": "Error", "type": "quota_exceeded", "reason": "2 of 2"}, RateLimited, True),
    ("speechmatics", {"message": "Error", "type": "invalid_model", "reason": "no"}, SystemStopped, True),
]


@pytest.mark.slow
@pytest.mark.parametrize(("vendor", "fault", "kind", "maybe_billed"), FAULTS)
def test_each_fault_is_told_apart(vendor, fault, kind, maybe_billed):
    with LiveServer(fault=lambda _: fault) as server:
        [error] = play([model_of(server.system(vendor))])
    assert (type(error), error.maybe_billed, len(server.calls)) == (kind, maybe_billed, 1)
    assert KEY not in str(error)


@pytest.mark.slow
def test_a_stream_that_stays_open_without_its_final_text_has_stalled():
    with LiveServer(fault=lambda _: "stall") as server:
        errors = play([model_of(server.system(vendor, "timeout=1")) for vendor in MODELS])
    assert {type(error) for error in errors} == {Stalled}


def test_a_stream_is_marked_if_this_machine_fell_behind():
    async def hiccup(model):
        trying = asyncio.create_task(model.backend.execute(Task("play_stream", AUDIO)))
        while not (server.calls and server.calls[0].frames):
            await asyncio.sleep(0.005)
        time.sleep(0.1)
        return await trying

    with LiveServer() as server:
        assert asyncio.run(hiccup(model_of(server.system()))).short_of_cpu


@pytest.mark.slow
def test_a_vendors_key_goes_to_no_other_address(monkeypatch):
    for vendor in MODELS.keys() - {"flux"}:
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
        assert model_of(MODELS[vendor]).backend.key() == KEY
    with LiveServer(needs_key=False) as server:
        play([model_of(server.system(vendor)) for vendor in MODELS], AUDIO[:10])
    assert len(server.calls) == len(MODELS) and KEY not in str(server.calls)


def test_live_prices_are_their_own():
    assert model_of("deepgram:nova-3").traits.price_key == "deepgram:nova-3?mode=live"
    multilingual = model_of("deepgram:nova-3?language=multi")
    assert multilingual.traits.price_key == "deepgram:nova-3?language=multi&mode=live"
    assert model_of("deepgram:nova-3").key != model_of("deepgram:nova-3?mode=offline").key


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("groq:whisper-large-v3", "cannot be played live"),
        ("openai:gpt-live-transcribe?end_of_turn=service", "cannot find the end of a turn"),
        ("tones:x?end_of_turn=service", "cannot find the end of a turn"),
        ("deepgram:flux-general-en?language=de", "knows only English"),
        ("assemblyai:universal-streaming-english?language=de", "knows only English"),
        ("deepgram:nova-3?speakers=channels", "gives no speakers"),
        ("deepgram:nova-3?chunk_seconds=1", "has no option"),
    ],
)
def test_what_cannot_be_played_live_is_refused(system, message):
    with pytest.raises(InputError, match=message):
        model_of(system)
