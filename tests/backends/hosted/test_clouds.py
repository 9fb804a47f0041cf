"""Speechmatics, Azure's fast transcription, Google and Amazon, against mocks that their SDKs also talk to."""

import asyncio
import io
import json
from pathlib import Path

import numpy as np
import pytest

import earmark
from earmark.audio.encode import encode_audio
from earmark.backends.add_ons import AddOns
from earmark.backends.base import Task
from earmark.backends.hosted.service import locale_of
from earmark.backends.hosted.undeleted import all_undeleted
from earmark.backends.model import resolve_model
from earmark.config.models import ModelsConfig
from earmark.config.system_spec import parse_spec
from earmark.errors import InputError
from earmark.transcript import Transcript, plain
from tests.support.hearing import attempts_on
from tests.support.mock_clouds import ACCOUNTS, MockClouds
from tests.support.mock_services import Response
from tests.support.tones import hear, sentence, speak, write_manifest

pytestmark = pytest.mark.slow

KEY = "AKIDEXAMPLE123:secret-0123456789"
WITH_JOBS = [system for system in ACCOUNTS if "azure" not in system]
WAV = encode_audio(speak("ant owl"), "wav")


@pytest.fixture
def clouds(monkeypatch):
    monkeypatch.setenv("MOCK_KEY", KEY)
    with MockClouds(key=KEY) as service:
        yield service


def at(service, system, **options):
    return service.system(system, **{"api_key_env": "MOCK_KEY", **ACCOUNTS[system], **options})


def backend_of(system):
    return resolve_model(parse_spec(system), ModelsConfig()).backend


@pytest.mark.parametrize("system", ACCOUNTS)
@pytest.mark.parametrize("language", [None, "en"])
def test_it_hears_with_times_and_leaves_nothing_there(clouds, system, language):
    clouds.job_seconds = 0.15
    texts = ["ant owl bee", "cat"]
    heard = attempts_on(texts, at(clouds, system, word_times=True), language=language)
    assert [(each.reason, plain(each.transcript)) for each in heard] == [(None, text) for text in texts]
    assert heard[0].transcript.timed_words[1].start == pytest.approx(0.45, abs=0.02)
    assert not clouds.kept and not all_undeleted()


@pytest.mark.parametrize("system", ACCOUNTS)
def test_it_labels_speakers_and_takes_terms(clouds, write, system):
    terms = write("terms.txt", "Zürich\nAcme Labs")
    (heard,) = attempts_on(
        ["ant owl bee"], at(clouds, system, bias=True), speakers=True, terms=terms, language="en"
    )
    first, second, third = (segment.speaker for segment in heard.transcript.segments)
    assert first and second and first == third != second
    assert sum(b"Acme Labs" in each.body or b"Acme-Labs" in each.body for each in clouds.requests) == 1
    assert not clouds.kept


@pytest.mark.parametrize("system", ACCOUNTS)
def test_a_bad_key_stops_it_at_once_and_is_not_shown(clouds, monkeypatch, system):
    monkeypatch.setenv("MOCK_KEY", "AKIDWRONG98765:wrong-0123456789")
    heard = attempts_on([sentence(3, seed) for seed in range(30)], at(clouds, system, concurrency=1))
    assert {each.status for each in heard} == {"failed"} and not clouds.billed
    assert "Check the key in MOCK_KEY" in heard[0].reason and "wrong-0123" not in heard[0].reason
    assert sum(each.method != "DELETE" for each in clouds.requests) < 3


@pytest.mark.parametrize("system", ACCOUNTS)
def test_faults_are_tried_again_and_each_clip_is_billed_once(clouds, system):
    clouds.fault = lambda request: Response(503, {"message": "busy"}) if request.number % 4 == 1 else None
    heard = attempts_on(["ant", "bee", "cat"], at(clouds, system, concurrency=1), speakers=True)
    assert [plain(each.transcript) for each in heard] == ["ant", "bee", "cat"]
    assert len(clouds.billed) == 3 and not clouds.kept


@pytest.mark.parametrize("system", WITH_JOBS)
def test_a_failed_job_says_why_and_is_deleted(clouds, system):
    clouds.job_error = "the media is damaged"
    (heard,) = attempts_on(["ant"], at(clouds, system), speakers=True)
    assert "the media is damaged" in heard.reason and not clouds.kept


@pytest.mark.parametrize("system", WITH_JOBS)
def test_a_job_that_never_ends_is_not_ordered_again_and_its_audio_is_deleted(clouds, system):
    clouds.job_seconds = 1000
    (heard,) = attempts_on(["ant"], at(clouds, system, timeout=1), speakers=True)
    assert "did not end" in heard.reason and len(clouds.billed) == 1
    assert not any("://" in name for name in clouds.kept)
    # Amazon deletes no running job, so that one is listed until a later run can.
    assert len(clouds.kept) == len(all_undeleted()) == ("amazon" in system)
    clouds.job_seconds = 0
    attempts_on(["bee"], at(clouds, system))
    assert not clouds.kept and not all_undeleted()


def test_google_without_a_bucket_hears_a_minute_at_a_time(clouds):
    text = sentence(330)
    (heard,) = attempts_on([text], clouds.system("google:chirp_3", project="trial", api_key_env="MOCK_KEY"))
    assert plain(heard.transcript) == text
    assert {each.status for each in clouds.requests} == {200} and len(clouds.requests) >= 3


@pytest.mark.parametrize("system", ACCOUNTS)
def test_silence_in_which_no_language_can_be_detected_is_an_empty_transcript(clouds, system):
    clouds.recognise = lambda audio: Transcript("")
    (heard,) = attempts_on(["ant"], at(clouds, system))
    assert (heard.status, plain(heard.transcript)) == ("ok", "") and not clouds.kept


def test_google_is_asked_for_word_times_only_where_they_are_wanted(clouds):
    for wanted in False, True:
        attempts_on(["ant"], at(clouds, "google:chirp_3", **{"word_times": True} if wanted else {}))
        assert clouds.requests[-1].json["config"]["features"]["enableWordTimeOffsets"] is wanted


def test_google_labels_speakers_throughout_a_recording_too_long_for_word_times(clouds):
    clouds.max_bytes, clouds.recognise = 10**9, lambda audio: hear(speak("ant owl bee"))
    backend = backend_of(at(clouds, "google:chirp_3"))
    backend.add_ons = AddOns(speakers=True)
    reply = asyncio.run(backend.execute(Task("transcribe", np.zeros(1201 * 16_000, np.float32))))
    assert [each.speaker for each in reply.value.segments] == ["0", "1", "0"]


@pytest.mark.parametrize(("language", "hints"), [(None, None), ("zh", ["cmn"])])
def test_speechmatics_multilingual_model_takes_a_language_as_a_hint(clouds, language, hints):
    (heard,) = attempts_on(
        ["ant"], clouds.system("speechmatics:melia-1", api_key_env="MOCK_KEY"), language=language
    )
    settings = json.loads(clouds.requests[0].form["config"][0])["transcription_config"]
    assert heard.status == "ok" and (settings["language"], settings.get("language_hints")) == ("multi", hints)


def test_speechmatics_reason_for_a_refusal_is_shown(clouds):
    (heard,) = attempts_on(["ant"], clouds.system("speechmatics:best", api_key_env="MOCK_KEY"))
    assert "Job rejected: No such model" in heard.reason


def test_their_prices_are_in_the_estimate(clouds):
    manifest = write_manifest("clips", [sentence(15)])
    planned = earmark.run(manifest, [at(clouds, system) for system in ACCOUNTS], dry_run=True).systems
    assert [each.cost_usd for each in planned] == pytest.approx([0.0005, 0.0006, 0.0016, 0.0006])
    assert not clouds.requests


@pytest.mark.parametrize("system", ACCOUNTS)
def test_another_server_gets_none_of_the_vendors_credentials(monkeypatch, system):
    for name in ("SPEECHMATICS_API_KEY", "AZURE_SPEECH_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "real-0123456789")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "absent.json")
    with MockClouds() as service:
        assert attempts_on(["ant"], service.system(system, **ACCOUNTS[system]))[0].status == "ok"
    assert not any(
        "real-" in str(each.headers) or "Authorization" in each.headers for each in service.requests
    )


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("azure-fast:standard", "region=eastus"),
        ("azure-fast:standard?region=example.org/", "region"),
        ("azure-fast:en-US?region=eastus", "has one model"),
        ("google:chirp_3", "gcloud auth"),
        ("amazon:transcribe?bucket=trial", "AWS_ACCESS_KEY_ID"),
        ("amazon:transcribe?bucket=trial&profile=absent", "absent"),
        ("speechmatics:enhanced", "SPEECHMATICS_API_KEY"),
    ],
)
def test_what_is_missing_is_named_with_no_request(monkeypatch, system, message):
    for name in ("CLOUDSDK_CONFIG", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, "absent")
    for name in ("GOOGLE_APPLICATION_CREDENTIALS", "AWS_ACCESS_KEY_ID", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AZURE_SPEECH_KEY", "real-0123456789")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a connection was opened"))
    with pytest.raises(InputError, match=message):
        backend_of(system).check()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_service_account_gives_the_project_and_a_token(clouds, monkeypatch):
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key

    private = generate_private_key(65537, 2048).private_bytes(
        pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "trial", "client_email": "a@trial.example"}
    Path("account.json").write_text(
        json.dumps(account | {"private_key": private.decode(), "token_uri": f"{clouds.url}/token"})
    )
    clouds.routes = {"POST /token": lambda _: {"access_token": KEY, "expires_in": 3600}, **clouds.routes}
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "account.json")
    monkeypatch.setattr("earmark.backends.hosted.google.GoogleBackend.home_url", lambda _: clouds.url)
    assert [plain(each.transcript) for each in attempts_on(["ant", "bee"], "google:chirp_3")] == [
        "ant",
        "bee",
    ]
    assert [each.path for each in clouds.requests].count("/token") == 1


def test_a_language_gets_its_region():
    languages = "en", "en_gb", "pt", "zh", "cmn", "zh-Hant", "es-419", "kor"
    locales = "en-US", "en-GB", "pt-BR", "zh-CN", "zh-CN", "zh-TW", "es-419", "ko-KR"
    assert tuple(map(locale_of, languages)) == locales


def test_speechmatics_sdk_talks_to_the_mock(clouds):
    from speechmatics.batch import AsyncClient, TranscriptionConfig

    async def transcribe():
        async with AsyncClient(api_key=KEY, url=f"{clouds.url}/v2") as client:
            config = TranscriptionConfig(diarization="speaker", additional_vocab=[{"content": "Acme"}])
            job = await client.submit_job(io.BytesIO(WAV), transcription_config=config)
            transcript = await client.wait_for_completion(job.id, polling_interval=0.01)
            await client.delete_job(job.id, force=True)
            return transcript

    assert [each.alternatives[0].content for each in asyncio.run(transcribe()).results] == ["ant", "owl"]
    assert not clouds.kept


def test_azures_sdk_talks_to_the_mock(clouds):
    from azure.ai.transcription import TranscriptionClient, models
    from azure.core.credentials import AzureKeyCredential

    options = models.TranscriptionOptions(
        locales=["en-US"],
        profanity_filter_mode="None",
        diarization_options=models.TranscriptionDiarizationOptions(enabled=True, max_speakers=35),
        phrase_list=models.PhraseListProperties(phrases=["Acme"]),
    )
    with TranscriptionClient(clouds.url, AzureKeyCredential(KEY)) as client:
        result = client.transcribe(
            models.TranscriptionContent(definition=options, audio=("a.wav", WAV, "audio/wav"))
        )
    assert [(each.text, each.speaker) for each in result.phrases] == [("ant", 1), ("owl", 2)]


def test_googles_sdk_talks_to_the_mock(clouds):
    from google.cloud.speech_v2 import SpeechClient
    from google.cloud.speech_v2.services.speech.transports import SpeechRestTransport
    from google.oauth2.credentials import Credentials

    client = SpeechClient(transport=SpeechRestTransport(host=clouds.url, credentials=Credentials(KEY)))
    config = {"model": "chirp_3", "auto_decoding_config": {}, "language_codes": ["en-US"]}
    asked = {"recognizer": "projects/trial/locations/us/recognizers/_", "config": config}
    assert client.recognize(asked | {"content": WAV}).results[0].alternatives[0].transcript == "ant owl"
    clouds.kept[uri := "gs://trial/a.wav"] = WAV
    job = client.batch_recognize(
        asked | {"files": [{"uri": uri}], "recognition_output_config": {"inline_response_config": {}}}
    )
    assert (
        job.result(10).results[uri].inline_result.transcript.results[0].alternatives[0].transcript
        == "ant owl"
    )
