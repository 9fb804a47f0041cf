"""Each vendor's own SDK streams to the mock, and says what Earmark says. Its types check the answers."""

import asyncio
import base64

import numpy as np
import pytest
from pydantic import TypeAdapter

from earmark.backends.base import Task
from earmark.config.load import load_config
from earmark.recipes.system import build_systems
from tests.support.live_services import KEY, LiveServer, Script

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::DeprecationWarning")]

SCRIPT = Script(((0.05, "good", False),), last="good morning")
TERMS = ["Acme Corp", "Zürich"]


def beside_earmark(monkeypatch, write, system, through_sdk, options=""):
    """Plays German with terms, first from Earmark and then from the SDK, and returns both calls."""
    monkeypatch.setenv("LIVE_KEY", KEY)
    config = load_config(
        "run", {"mode": "live", "terms": str(write("terms.txt", "\n".join(TERMS)))}, None, ()
    )
    task = Task("play_stream", np.zeros(4800, np.float32), {"language": "de"})
    with LiveServer(SCRIPT) as server:
        [built] = build_systems([server.system(system, f"bias=true&{options}", "a")], config)
        assert asyncio.run(built.recipe.model.backend.execute(task)).value.text == "good morning"
        assert asyncio.run(asyncio.wait_for(through_sdk(server.url), 60)) == "good morning"
    return server.calls


async def frames(rate=16_000):
    for _ in range(3):
        await asyncio.sleep(0.1)
        yield bytes(rate // 5)


def assert_of_type(kind, messages):
    for message in messages:
        TypeAdapter(kind).validate_python(message)


def test_assemblyai(monkeypatch, write):
    from assemblyai.streaming.v3 import AsyncStreamingClient, models

    async def stream(url):
        client, turns = AsyncStreamingClient(models.StreamingClientOptions(api_host=url, api_key=KEY)), []
        client.on(models.StreamingEvents.Turn, lambda _, turn: turns.append(turn))
        audio = {"speech_model": "universal-3-6-pro", "encoding": "pcm_s16le", "sample_rate": 16_000}
        asked = {"language_codes": ["de"], "keyterms_prompt": TERMS, "max_turn_silence": 900}
        await client.connect(models.StreamingParameters(**audio, **asked))
        await client.stream(frames())
        await client.force_endpoint()
        await client.disconnect(terminate=True)
        return turns[-1].transcript

    ours, sdks = beside_earmark(
        monkeypatch, write, "assemblyai:universal-3-6-pro", stream, "max_turn_silence=900"
    )
    assert (ours.query, ours.received) == (sdks.query, sdks.received)
    assert_of_type(models.EventMessage, ours.sent)


def test_openai(monkeypatch, write):
    from openai import AsyncOpenAI
    from openai.types import realtime

    async def stream(url):
        client = AsyncOpenAI(api_key=KEY, base_url=url.replace("ws", "http", 1), websocket_base_url=url)
        model = {"model": "gpt-live-transcribe", "languages": ["de"], "keywords": TERMS}
        audio = {
            "format": {"type": "audio/pcm", "rate": 24_000},
            "transcription": model,
            "turn_detection": None,
        }
        async with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
            await connection.session.update(session={"type": "transcription", "audio": {"input": audio}})
            async for frame in frames(24_000):
                await connection.input_audio_buffer.append(audio=base64.b64encode(frame).decode())
            await connection.input_audio_buffer.commit()
            return await anext(
                each.transcript async for each in connection if each.type.endswith("completed")
            )

    ours, sdks = beside_earmark(monkeypatch, write, "openai", stream)
    assert (ours.query, ours.received[0], ours.received[-1]) == (
        sdks.query,
        sdks.received[0],
        sdks.received[-1],
    )
    assert_of_type(realtime.RealtimeClientEvent, ours.received)
    assert_of_type(realtime.RealtimeServerEvent, ours.sent)
    # Its types let unknown fields pass, and the service does not.
    settings = realtime.RealtimeTranscriptionSessionAudioInput.model_validate(ours.settings)
    assert not (settings.model_extra or settings.transcription.model_extra or settings.format.model_extra)


def test_elevenlabs(monkeypatch, write):
    from elevenlabs import types
    from elevenlabs.realtime.scribe import AudioFormat, ScribeRealtime

    async def stream(url):
        audio = {
            "model_id": "scribe_v2_realtime",
            "audio_format": AudioFormat.PCM_16000,
            "sample_rate": 16_000,
        }
        asked = {"language_code": "de", "keyterms": TERMS, "enable_logging": False}
        connection, committed = await ScribeRealtime(KEY, url).connect(audio | asked), asyncio.Queue()
        connection.on("committed_transcript", committed.put_nowait)
        async for frame in frames():
            await connection.send({"audio_base_64": base64.b64encode(frame).decode()})
        await connection.commit()
        text = (await committed.get())["text"]
        await connection.close()
        return text

    ours, sdks = beside_earmark(monkeypatch, write, "elevenlabs", stream, "enable_logging=false")
    assert ours.query | {"include_timestamps": ["false"]} == sdks.query
    assert [{"previous_text": None} | each for each in ours.received] == [
        {"previous_text": None} | each for each in sdks.received
    ]
    answers = types.SessionStartedPayload | types.PartialTranscriptPayload | types.CommittedTranscriptPayload
    assert_of_type(answers, ours.sent)


def deepgram_at(url):
    from deepgram import AsyncDeepgramClient, DeepgramClientEnvironment

    environment = DeepgramClientEnvironment(base=url, production=url, agent=url, agent_rest=url)
    return AsyncDeepgramClient(api_key=KEY, environment=environment)


DEEPGRAM = {"encoding": "linear16", "sample_rate": 16_000, "keyterm": TERMS, "mip_opt_out": "true"}


def test_deepgram_nova(monkeypatch, write):
    from deepgram.listen.v1 import types

    async def stream(url):
        asked = {"model": "nova-3", "language": "de", "smart_format": "true", "interim_results": "true"}
        async with deepgram_at(url).listen.v1.connect(**asked, **DEEPGRAM) as connection:
            async for frame in frames():
                await connection.send_media(frame)
            await connection.send_close_stream()
            *_, final, _ = [each async for each in connection]
        return final.channel.alternatives[0].transcript

    ours, sdks = beside_earmark(monkeypatch, write, "deepgram", stream)
    assert (ours.query, ours.received) == (sdks.query, sdks.received)
    assert_of_type(types.ListenV1Results | types.ListenV1Metadata, ours.sent)


def test_deepgram_flux(monkeypatch, write):
    from deepgram.listen.v2 import types

    async def stream(url):
        asked = {"model": "flux-general-multi", "language_hint": "de"}
        async with deepgram_at(url).listen.v2.connect(**asked, **DEEPGRAM) as connection:
            async for frame in frames():
                await connection.send_media(frame)
            await connection.send_force_end_turn()
            await connection.send_close_stream()
            return [each async for each in connection][-1].transcript

    ours, sdks = beside_earmark(monkeypatch, write, "deepgram:flux-general-multi", stream)
    assert (ours.query, ours.received) == (sdks.query, sdks.received)
    assert_of_type(types.ListenV2Connected | types.ListenV2TurnInfo, ours.sent)


def test_speechmatics(monkeypatch, write):
    from speechmatics import rt

    async def stream(url):
        vocabulary, finals = [{"content": term} for term in TERMS], []
        config = rt.TranscriptionConfig(language="de", enable_partials=True, additional_vocab=vocabulary)
        async with rt.AsyncClient(api_key=KEY, url=f"{url}/v2") as client:
            client.on(rt.ServerMessageType.ADD_TRANSCRIPT, finals.append)
            audio = rt.AudioFormat(rt.AudioEncoding.PCM_S16LE, 16_000)
            await client.start_session(transcription_config=config, audio_format=audio)
            async for frame in frames():
                await client.send_audio(frame)
            await client.force_end_of_utterance(timestamp=None)
            await client.stop_session()
        return rt.TranscriptResult.from_message(finals[0]).metadata.transcript.strip()

    ours, sdks = beside_earmark(monkeypatch, write, "speechmatics", stream)
    assert ours.received[:-1] == sdks.received[:-1]
