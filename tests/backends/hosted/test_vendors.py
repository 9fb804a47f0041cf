"""Each vendor's request is the documented one, and its real responses are read rightly."""

import json
from pathlib import Path

import pytest

from earmark.backends.hosted.jobs import poll_gap
from earmark.backends.hosted.openai import MistralBackend
from earmark.config.schema import Config
from earmark.errors import InputError
from earmark.prices import load_prices
from earmark.recipes.system import build_systems
from earmark.transcript import Usage, plain
from tests.support.hearing import attempts_on
from tests.support.mock_services import FAULTS, POLLS_A_MINUTE, Response

VENDORS = [
    "openai:whisper-1",
    "openai:gpt-transcribe",
    "openai:gpt-4o-transcribe",
    "openai:gpt-4o-transcribe-diarize",
    "openai:own-model",
    "groq:whisper-large-v3",
    "mistral:voxtral-mini-2602",
    "deepgram:nova-3",
    "assemblyai:universal-2",
    "elevenlabs:scribe_v2",
]


@pytest.mark.parametrize("system", VENDORS)
@pytest.mark.parametrize("language", [None, "en-GB"])
def test_speech_and_silence_are_transcribed(serve, monkeypatch, system, language):
    monkeypatch.setenv("MY_KEY", "key-of-the-mock")
    service = serve(key="key-of-the-mock")
    heard = attempts_on(["ant bee cat", ""], service.system(system, api_key_env="MY_KEY"), language=language)
    assert [(each.status, each.transcript.text) for each in heard] == [("ok", "ant bee cat"), ("ok", "")]
    assert [len(each.latencies) for each in heard] == [1, 1]
    assert len(service.billed) == 2


@pytest.mark.parametrize(
    "system",
    [
        "openai:whisper-1",
        "groq:whisper-large-v3",
        "deepgram:nova-3",
        "assemblyai:universal-2",
        "elevenlabs:scribe_v2",
    ],
)
def test_word_times_are_in_seconds(serve, system):
    (heard,) = attempts_on(["ant bee"], serve().system(system, word_times=True))
    times = [time for word in heard.transcript.words for time in (word.start, word.end)]
    assert times == pytest.approx([0.05, 0.3, 0.45, 0.7], abs=0.011)


@pytest.mark.parametrize(
    ("system", "file", "text_of", "first_word_at"),
    [
        ("openai:gpt-transcribe", "openai-json.ko", lambda d: d["text"], None),
        ("openai:whisper-1", "openai-verbose-words", lambda d: d["text"], 0),
        ("elevenlabs:scribe_v2", "elevenlabs.ko", lambda d: d["text"], 1.299),
        ("assemblyai:universal-2", "assemblyai", lambda d: d["text"], 0.17),
        (
            "deepgram:nova-3",
            "deepgram.ko",
            lambda d: d["results"]["channels"][0]["alternatives"][0]["transcript"],
            1.04,
        ),
    ],
)
def test_real_responses(serve, data, system, file, text_of, first_word_at):
    document = json.loads((data / f"formats/vendor-json/{file}.json").read_bytes())
    (heard,) = attempts_on(["ant"], serve(replay=document).system(system))
    assert heard.transcript.text == text_of(document).strip()
    assert next((word.start for word in heard.transcript.words), None) == first_word_at


def test_a_language_is_sent_in_each_vendors_field(serve):
    service = serve()
    for system in [
        "openai:gpt-transcribe",
        "openai:whisper-1",
        "elevenlabs:scribe_v2",
        "deepgram:nova-3",
        "assemblyai:universal-2",
    ]:
        (heard,) = attempts_on(["ant"], service.system(system), language="pt_BR")
        assert heard.transcript.language in ("pt", "en")
    new, whisper, eleven, deepgram, assembly = service.billed
    assert new.form["languages[]"] == whisper.form["language"] == eleven.form["language_code"] == ["pt"]
    assert deepgram.query["language"] == ["pt-BR"]
    assert assembly.json["language_code"] == "pt"


@pytest.mark.parametrize(
    ("given", "sent"), [("cmn_Hans_CN", "zh"), ("fil", "tl"), ("nb", "no"), ("jv", "jv")]
)
def test_a_language_is_sent_as_the_service_lists_it(serve, given, sent):
    service = serve()
    attempts_on(["ant"], service.system("groq:whisper-large-v3"), language=given)
    assert service.requests[0].form["language"] == [sent]


@pytest.mark.parametrize(
    ("named", "code"),
    [
        ("kor", "ko"),
        ("cmn", "zh"),
        ("yue", "yue"),
        ("fil", "tl"),
        ("Korean", "ko"),
        ("pt-BR", "pt"),
        ("und", None),
    ],
)
def test_a_detected_language_is_kept(serve, named, code):
    document = {"text": "ant", "language_code": named, "words": [{"text": "ant", "start": 0, "end": 1}]}
    (heard,) = attempts_on(["ant"], serve(replay=document).system("elevenlabs:scribe_v2"))
    assert heard.transcript.language == code


@pytest.mark.parametrize(
    ("model", "used", "instead"),
    [
        ("nova-3", {"name": "2-general-nova", "arch": "nova-2"}, "nova-2"),
        ("nova-3", {"name": "general-enhanced", "arch": "polaris"}, "enhanced"),
        ("nova-2-meeting", {"name": "general", "arch": "base"}, "base"),
        ("nova-3-medical", {"name": "medical-nova-3", "arch": "nova-3"}, None),
        ("nova-2", {"name": "2-general-nova", "arch": "nova-2"}, None),
        ("whisper-large", {"name": "large-whisper", "arch": "whisper"}, None),
    ],
)
def test_an_older_models_text_is_not_scored_as_the_one_asked_for(serve, model, used, instead):
    channels = [{"alternatives": [{"transcript": "ant"}]}]
    service = serve(replay={"metadata": {"model_info": {"7": used}}, "results": {"channels": channels}})
    (heard,) = attempts_on(["ant"], service.system(f"deepgram:{model}"))
    assert (heard.status, len(service.billed)) == ("failed" if instead else "ok", 1)
    assert not instead or f"answered with {instead}, not {model}" in heard.reason


def test_mistrals_model_goes_by_its_listed_name():
    assert MistralBackend.example_model == "voxtral-mini-transcribe-3-0"
    assert load_prices(Config().cost).get("mistral:voxtral-mini-transcribe-3-0").per_hour == 0.21


def test_without_a_language_none_is_assumed(serve):
    service = serve()
    attempts_on(["ant"], service.system("deepgram:nova-3"))
    attempts_on(["ant"], service.system("assemblyai:universal-2"))
    deepgram, assembly = service.billed
    assert deepgram.query["detect_language"] == ["true"]
    assert assembly.json["language_detection"] is True


def test_options_reach_the_service(serve):
    service = serve()
    attempts_on(
        ["ant"], service.system("openai:gpt-transcribe", keywords="Ibis,Koi", prompt="a%26b", temperature=0)
    )
    form = service.requests[0].form
    assert (form["keywords[]"], form["prompt"], form["temperature"]) == (["Ibis", "Koi"], ["a&b"], ["0.0"])


def test_the_usage_that_the_service_reports_is_kept(serve):
    service = serve()
    tokens, seconds = attempts_on(
        ["ant bee cat"], service.system("openai:gpt-4o-transcribe"), service.system()
    )
    assert tokens.usage == (Usage(1.2, 12, 12, 4),)
    assert seconds.usage == (Usage(2),)


def test_a_compatible_server_may_add_fields_of_its_own(serve):
    document = {
        "id": "7",
        "text": "ant",
        "usage": "none",
        "languages": ["en"],
        "segments": None,
        "error": None,
    }
    (heard,) = attempts_on(["ant"], serve(replay=document).system("openai:own-model"))
    assert (heard.transcript.text, heard.usage) == ("ant", (Usage(0.4),))


def test_segments_without_times_spoil_no_transcript(serve):
    service = serve(replay={"text": "ant", "segments": [{"text": "ant", "start": None, "end": None}]})
    (heard,) = attempts_on(["ant"], service.system("mistral:voxtral-mini-2602"))
    assert (heard.transcript.text, len(service.billed)) == ("ant", 1)


@pytest.mark.parametrize("system", VENDORS)
def test_each_vendors_refusal_is_quoted(serve, system):
    (heard,) = attempts_on(["ant"], serve(key="another").system(system))
    assert "HTTP 401: " in heard.reason and "Incorrect API key provided" in heard.reason
    assert "{" not in heard.reason


@pytest.mark.parametrize("system", ["assemblyai:universal-2", "elevenlabs:scribe_v2"])
def test_what_a_service_keeps_is_deleted(serve, system):
    service = serve()
    attempts_on(["ant", ""], service.system(system))
    assert (len(service.billed), service.kept) == (2, {})


@pytest.mark.parametrize("refusal", [Response(0), Response(401, {}), Response(404, {})])
@pytest.mark.parametrize("system", ["assemblyai:universal-2", "elevenlabs:scribe_v2"])
def test_a_refusal_to_delete_costs_nothing(serve, system, refusal):
    service = serve(fault=lambda request: refusal if request.method == "DELETE" else None)
    heard = attempts_on(["ant", "bee"], service.system(system, concurrency=1))
    assert ([each.transcript.text for each in heard], len(service.billed)) == (["ant", "bee"], 2)


def test_a_clip_too_short_for_the_service_is_padded(serve, tmp_path):
    attempts_on(["ant"], serve().system())
    manifest = tmp_path / "short.jsonl"
    manifest.write_text(
        json.dumps({"audio_filepath": str(Path("clips/clip0.wav").resolve()), "duration": 0.05})
    )
    assert attempts_on(manifest, serve().system())[0].status == "ok"


@pytest.mark.parametrize(
    ("system", "path"),
    [
        ("openai:whisper-1", "/v1/"),
        ("openai:whisper-1", "/v1/audio/transcriptions"),
        ("deepgram:nova-3", "/v1"),
        ("assemblyai:universal-2", "/v2"),
    ],
)
def test_a_base_url_may_run_on_into_the_route(serve, system, path):
    service = serve()
    assert attempts_on(["ant"], service.system(system, base_url=service.url + path))[0].status == "ok"


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("openai:", "needs a model"),
        ("openai:base?base_url=", "base_url must be"),
        ("openai:base?base_url=127.0.0.1:8080/v1", "base_url must be"),
        ("openai:base?base_url=http://127.0.0.1:port/v1", "base_url must be"),
        ("openai:base?base_ur=http://127.0.0.1/v1", "Did you mean 'base_url'"),
        ("openai:base?concurrency=0", "concurrency"),
        ("openai:whisper-1?self_hosted=true", "bills"),
        ("mistral:voxtral-mini-2602?prompt=hello", "use keywords="),
        ("groq:whisper-large-v3?keywords=Koi", "use prompt="),
        ("openai:gpt-4o-transcribe?keywords=Koi", "use prompt="),
        ("openai:gpt-4o-transcribe-diarize?prompt=Koi", "takes no prompt"),
    ],
)
def test_a_system_that_cannot_be_right_is_refused(system, message):
    with pytest.raises(InputError, match=message):
        build_systems([system], Config())


def test_a_job_is_paid_once_however_its_polling_fails(serve):
    garbled = Response(200, {"id": "x", "status": "completed", "words": [{}]})
    hiccups = [*FAULTS.values(), garbled, Response(403, {"error": "Too many requests"})]
    service = serve(fault=lambda request: hiccups.pop() if request.method == "GET" and hiccups else None)
    (heard,) = attempts_on(["ant bee"], service.system("assemblyai:universal-2"))
    assert (heard.transcript.text, hiccups, len(service.billed)) == ("ant bee", [], 1)


def test_a_job_that_cannot_be_fetched_is_not_ordered_again(serve):
    service = serve(fault=lambda request: FAULTS["server error"] if request.method == "GET" else None)
    (heard,) = attempts_on(["ant"], service.system("assemblyai:universal-2", timeout=0.5))
    assert (heard.status, len(service.billed)) == ("failed", 1)
    assert "job-2 was started" in heard.reason


def test_a_failed_job_says_why(serve):
    service = serve(replay={"status": "error", "error": "Transcoding failed."})
    (heard,) = attempts_on(["ant"], service.system("assemblyai:universal-2"))
    assert (heard.status, len(service.billed)) == ("failed", 1)
    assert "Transcoding failed" in heard.reason


@pytest.mark.parametrize("jobs", [1, 4, 200])
def test_polling_keeps_within_the_services_limits(jobs):
    polls = [0.0]
    while polls[-1] < 300:
        polls.append(polls[-1] + poll_gap(polls[-1], jobs))
    assert all(later - first > 60 for first, later in zip(polls, polls[POLLS_A_MINUTE:], strict=False))
    assert jobs * 300 / poll_gap(0, jobs) < 20_000


def test_a_job_is_polled_finely(serve):
    service = serve(job_seconds=0.3)
    (heard,) = attempts_on(["ant"], service.system("assemblyai:universal-2"))
    assert 0.3 <= heard.latencies[0] < 2


@pytest.mark.parametrize(("language", "told"), [(None, [None, ["auto"], ["auto"]]), ("de", [["de"]] * 2)])
def test_whisper_cpp_is_asked_to_detect_a_language_that_nobody_gave(serve, language, told):
    def whisper_cpp(request):
        text = "in English" if "language" not in request.form else "as spoken"
        return Response(200, {"text": text}, {"Server": "whisper.cpp"})

    service = serve(fault=whisper_cpp)
    heard = attempts_on(["ant", "bee"], service.system("openai:tiny"), language=language)
    assert [plain(each.transcript) for each in heard] == ["as spoken"] * 2
    assert [each.form.get("language") for each in service.requests] == told
