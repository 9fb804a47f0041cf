"""Each vendor's messages, as they were recorded or as its documents give them."""

import json

import pytest

from earmark.backends.live.deepgram import FluxSession, NovaSession
from earmark.backends.live.elevenlabs import ElevenLabsSession
from earmark.backends.live.openai import OpenAISession
from earmark.backends.live.speechmatics import SpeechmaticsSession

SESSIONS = {"deepgram": NovaSession, "deepgram-flux": FluxSession, "speechmatics": SpeechmaticsSession}


def replayed(session, timed_messages):
    for at, message in timed_messages:
        session.read(message, at)
    return session.captions.stream(0, 0)


def test_recorded_sessions_replay_to_the_text_that_their_recorder_had(data):
    recordings = [
        json.loads(path.read_bytes()) for path in data.glob("conversations/streaming/dograh/results/*")
    ]
    assert len(recordings) == 7
    for recording in recordings:
        session = SESSIONS[recording["provider"]]()
        stream = replayed(session, [(event["timestamp"], event["data"]) for event in recording["events"]])
        assert stream.text == recording["transcript"]
        assert session.captions.is_final and not session.is_unlike_vendor


def test_whisperlivekits_recorded_messages_replay_and_only_its_last_metadata_ends_them(data):
    lines = (data / "conversations/streaming/whisperlivekit/1320-122612-0008.jsonl").read_text().splitlines()
    *messages, last = [(row["received_s"], row["message"]) for row in map(json.loads, lines)]
    session = NovaSession()
    session.has_signalled = True
    assert replayed(session, messages).text == (
        "The eyes of the whole party followed the unexpected movement and read their success in the "
        "air of triumph that the youth assumed."
    )
    assert not session.is_over
    replayed(session, [last])
    assert session.is_over and session.is_unlike_vendor


@pytest.mark.parametrize("is_final", [True, False])
def test_deepgram_has_not_finished_if_it_hangs_up_on_a_partial(is_final):
    session = NovaSession()
    session.has_signalled = True
    session.read(
        {"type": "Results", "is_final": is_final, "channel": {"alternatives": [{"transcript": "a"}]}}, 0
    )
    session.closed()
    assert session.is_over is is_final


def test_openais_items_keep_their_order_and_all_must_complete():
    session, completed = OpenAISession(), "conversation.item.input_audio_transcription.completed"
    session.read({"type": "input_audio_buffer.committed", "item_id": "a"}, 0)
    session.has_signalled = True
    session.read({"type": "input_audio_buffer.committed", "item_id": "b"}, 1)
    session.read({"type": completed, "item_id": "b", "transcript": "second"}, 2)
    assert not session.is_over
    assert (
        replayed(session, [(3, {"type": completed, "item_id": "a", "transcript": "first"})]).text
        == "first second"
    )
    assert session.is_over


def test_an_end_that_finds_nothing_left_to_commit_is_no_failure():
    empty = {"type": "error", "error": {"code": "input_audio_buffer_commit_empty"}}
    for session, message in (
        (OpenAISession(), empty),
        (ElevenLabsSession(), {"message_type": "commit_throttled"}),
        (ElevenLabsSession(), {"message_type": "insufficient_audio_activity", "error": "no speech"}),
    ):
        session.has_signalled = True
        session.read(message, 0)
        assert session.is_over
