"""A WebSocket server on loopback that speaks each vendor's live protocol, and keeps to known delays.

It holds a client to the vendor's documents: anything else is noted in `complaints`, and ends the stream.
"""

import asyncio
import base64
import json
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

KEY = "live-key-0123456789"
MODELS = {
    "deepgram": "deepgram:nova-3",
    "flux": "deepgram:flux-general-en",
    "assemblyai": "assemblyai:universal-streaming-english",
    "openai": "openai:gpt-live-transcribe",
    "elevenlabs": "elevenlabs:scribe_v2_realtime",
    "speechmatics": "speechmatics:enhanced",
}


@dataclass
class Script:
    """What every stream is answered with."""

    texts: tuple = ((0.1, "good", False), (0.2, "good morning", True), (0.3, "to", False))
    """After so much audio, a text and whether it is final."""
    delay: float = 0.0
    """How long each of those then takes."""
    last: str = "to you"
    last_delay: float = 0.0
    """The final text that answers the end signal, and how long it takes."""
    connecting: float = 0.0


@dataclass
class Call:
    query: dict
    headers: dict
    settings: dict = field(default_factory=dict)
    seconds: float = 0.0
    """How much audio it has had."""
    frames: int = 0
    is_open: bool = True
    received: list = field(default_factory=list)
    sent: list = field(default_factory=list)
    """The JSON messages from the client, and those to it."""


class Dialect:
    header, prefix, rate = "authorization", "Bearer ", 16_000
    closes, close_code = True, 1000

    def __init__(self, call):
        self.call, self.turn, self.written = call, 0, ""

    def greeting(self):
        return []

    def farewell(self):
        return []

    def flushed(self, text):
        return [*self.text(text, True), *self.farewell()]


class Deepgram(Dialect):
    prefix = "Token "

    def greeting(self):
        assert (self.call.query["encoding"], self.call.query["sample_rate"]) == (["linear16"], ["16000"])
        assert "detect_language" not in self.call.query
        return []

    def read(self, message):
        if isinstance(message, bytes):
            return message, [], False
        assert message["type"] in ("Finalize", "CloseStream", "KeepAlive")
        return b"", [], message["type"] == "CloseStream"

    def text(self, text, final):
        model = {"name": "general-nova-3", "version": "1", "arch": "nova-3"}
        result = {
            "type": "Results",
            "is_final": final,
            "start": 0,
            "duration": self.call.seconds,
            "channel_index": [0, 1],
            "channel": {"alternatives": [{"transcript": text, "confidence": 1, "words": []}]},
            "metadata": {"request_id": "1", "model_uuid": "1", "model_info": model},
        }
        return [result] if final or self.call.query.get("interim_results") == ["true"] else []

    def farewell(self):
        about = {"request_id": "1", "transaction_key": "deprecated", "created": "2027-01-01", "channels": 1}
        return [{"type": "Metadata", "duration": self.call.seconds, "sha256": "0" * 64, **about}]


class Flux(Deepgram):
    close_code = None
    is_forced = False

    def greeting(self):
        known = {
            "model",
            "encoding",
            "sample_rate",
            "eot_threshold",
            "keyterm",
            "language_hint",
            "mip_opt_out",
        }
        assert self.call.query.keys() <= known
        return [*super().greeting(), {"type": "Connected", "request_id": "1", "sequence_id": 0}]

    def read(self, message):
        if isinstance(message, bytes):
            return message, [], False
        assert message["type"] in ("ForceEndTurn", "CloseStream")
        self.is_forced |= message["type"] == "ForceEndTurn"
        return b"", [], message["type"] == "CloseStream"

    def text(self, text, final):
        event = "EndOfTurn" if final else "Update"
        about = {"request_id": "1", "sequence_id": self.call.frames, "words": [], "end_of_turn_confidence": 1}
        window = {"audio_window_start": 0, "audio_window_end": self.call.seconds}
        return [
            {"type": "TurnInfo", "event": event, "turn_index": self.turn, "transcript": text} | about | window
        ]

    def flushed(self, text):
        """Closing the stream does not end its turn."""
        return self.text(text, self.is_forced)


class AssemblyAI(Dialect):
    prefix = ""

    def greeting(self):
        assert (self.call.query["encoding"], self.call.query["sample_rate"]) == (["pcm_s16le"], ["16000"])
        return [{"type": "Begin", "id": "1", "expires_at": 1_900_000_000}]

    def read(self, message):
        if isinstance(message, bytes):
            assert 0.05 <= len(message) / 32_000 <= 1, "a frame must hold 50 to 1,000 ms"
            return message, [], False
        assert message["type"] in ("ForceEndpoint", "Terminate", "KeepAlive")
        return b"", [], message["type"] == "Terminate"

    def text(self, text, final):
        words = text.split()
        turn = {
            "type": "Turn",
            "turn_order": self.turn,
            "end_of_turn": final,
            "turn_is_formatted": False,
            "transcript": " ".join(words if final else words[:-1]),
            "end_of_turn_confidence": int(final),
            "words": [
                {
                    "text": word,
                    "start": 0,
                    "end": 1,
                    "confidence": 1,
                    "word_is_final": final or at < len(words),
                }
                for at, word in enumerate(words, 1)
            ],
        }
        formats = final and self.call.query.get("format_turns") == ["true"]
        return [turn, *[turn | {"turn_is_formatted": True, "transcript": f"{text.capitalize()}."}] * formats]

    def farewell(self):
        return [{"type": "Termination"}]


class OpenAI(Dialect):
    rate, closes = 24_000, False

    def greeting(self):
        assert self.call.query == {"intent": ["transcription"]}
        return [{"type": "session.created", "event_id": "1", "session": {"type": "transcription"}}]

    def read(self, message):
        if message["type"] == "session.update":
            assert message["session"]["type"] == "transcription"
            settings = self.call.settings = message["session"]["audio"]["input"]
            assert settings["format"] == {"type": "audio/pcm", "rate": 24_000}
            if settings["transcription"]["model"] == "gpt-live-transcribe":
                assert settings["turn_detection"] is None and "language" not in settings["transcription"]
            return b"", [{"type": "session.updated", "event_id": "1", "session": message["session"]}], False
        assert self.call.settings, "audio came before the settings"
        if message["type"] == "input_audio_buffer.append":
            return base64.b64decode(message["audio"]), [], False
        if message["type"] == "input_audio_buffer.clear":
            return b"", [{"type": "input_audio_buffer.cleared", "event_id": "1"}], False
        assert message["type"] == "input_audio_buffer.commit" and self.call.seconds >= 0.1
        return b"", [], True

    def text(self, text, final):
        item = {"item_id": f"item{self.turn}", "event_id": "1"}
        kind, detects = (
            "conversation.item.input_audio_transcription",
            bool(self.call.settings["turn_detection"]),
        )
        started = [item | {"type": "input_audio_buffer.speech_started", "audio_start_ms": 0}]
        stopped = [item | {"type": "input_audio_buffer.speech_stopped", "audio_end_ms": 1}]
        delta, self.written = text.removeprefix(self.written), "" if final else text
        if not final:
            return [*started * detects, item | {"type": f"{kind}.delta", "delta": delta}]
        usage = {"type": "duration", "seconds": self.call.seconds}
        return [
            *stopped * detects,
            item | {"type": "input_audio_buffer.committed"},
            item | {"type": f"{kind}.completed", "transcript": text, "usage": usage, "content_index": 0},
        ]


class ElevenLabs(Dialect):
    header, prefix, closes = "xi-api-key", "", False

    def greeting(self):
        assert self.call.query["audio_format"] == ["pcm_16000"] and self.call.query["model_id"]
        return [{"message_type": "session_started", "session_id": "1", "config": {}}]

    def read(self, message):
        assert (message["message_type"], message["sample_rate"]) == ("input_audio_chunk", 16_000)
        assert not message["commit"] or self.call.seconds >= 0.299
        return base64.b64decode(message["audio_base_64"]), [], message["commit"]

    def text(self, text, final):
        return [{"message_type": "committed_transcript" if final else "partial_transcript", "text": text}]


class Speechmatics(Dialect):
    closes = False

    def read(self, message):
        if isinstance(message, bytes):
            assert self.call.settings, "audio came before StartRecognition"
            return message, [{"message": "AudioAdded", "seq_no": self.call.frames + 1}], False
        if message["message"] == "StartRecognition":
            assert message["audio_format"] == {"type": "raw", "encoding": "pcm_s16le", "sample_rate": 16_000}
            self.call.settings = message["transcription_config"]
            assert self.call.settings["language"] != "auto"
            return b"", [{"message": "RecognitionStarted", "id": "1"}], False
        if message["message"] == "ForceEndOfUtterance":
            return b"", [], False
        assert message == {"message": "EndOfStream", "last_seq_no": self.call.frames}
        return b"", [], True

    def text(self, text, final):
        kind = "AddTranscript" if final else "AddPartialTranscript"
        sends = final or self.call.settings.get("enable_partials")
        metadata = {"transcript": f"{text} ", "start_time": 0, "end_time": self.call.seconds}
        return [{"message": kind, "format": "2.9", "metadata": metadata, "results": []}] if sends else []

    def farewell(self):
        return [{"message": "EndOfTranscript"}]


DIALECTS = {
    "/v1/listen": Deepgram,
    "/v2/listen": Flux,
    "/v3/ws": AssemblyAI,
    "/realtime": OpenAI,
    "/v1/speech-to-text/realtime": ElevenLabs,
    "/v2": Speechmatics,
}


class LiveServer:
    """`fault` is given each connection's number, and returns None or what is to go wrong with it.

    That is `drop`, `stall`, `hang up`, an HTTP status, `(code, reason)` to close with, or a message to send.
    """

    def __init__(self, script=None, fault=lambda number: None, needs_key=True):
        self.script, self.fault, self.needs_key = script or Script(), fault, needs_key
        self.calls, self.complaints, self.most_at_once, self.closed_in_order = [], [], 0, 0
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        assert not self.complaints, self.complaints

    def system(self, vendor="deepgram", options="", name=None):
        key = "&api_key_env=LIVE_KEY" * self.needs_key
        return f"{name or vendor}={MODELS.get(vendor, vendor)}?base_url={self.url}{key}&{options}"

    @property
    def open_calls(self):
        return sum(call.is_open for call in self.calls)

    async def _serve(self):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        options = {"process_request": self._admit, "compression": None, "close_timeout": 0.1}
        async with serve(self._talk, "127.0.0.1", 0, **options) as server:
            self.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            self._ready.set()
            await self._stop.wait()

    async def _admit(self, socket, request):
        address = urlsplit(request.path)
        call = Call(parse_qs(address.query), {name.lower(): value for name, value in request.headers.items()})
        socket.fault, call.is_open = self.fault(len(self.calls)), False
        self.calls.append(call)
        if address.path not in DIALECTS:
            return socket.respond(404, "no such route")
        dialect = socket.dialect = DIALECTS[address.path](call)
        if self.needs_key and (given := call.headers.get(dialect.header)) != dialect.prefix + KEY:
            return socket.respond(401, f"bad credentials: {given}")
        if isinstance(socket.fault, int):
            response = socket.respond(socket.fault, "not now")
            response.headers["Location"] = f"{self.url}/elsewhere"
            return response
        await asyncio.sleep(self.script.connecting)
        return None

    async def _talk(self, socket):
        call, outbox = socket.dialect.call, asyncio.Queue()
        call.is_open = True
        self.most_at_once = max(self.most_at_once, self.open_calls)
        writer = asyncio.create_task(self._write(socket, outbox))
        try:
            await self._send(socket, socket.dialect.greeting())
            await self._listen(socket, outbox)
        except ConnectionClosed:
            pass
        except Exception as error:
            self.complaints.append(repr(error))
        finally:
            self.closed_in_order += socket.protocol.close_rcvd is not None
            call.is_open = False
            writer.cancel()

    async def _listen(self, socket, outbox):
        dialect, script, opened = socket.dialect, self.script, time.perf_counter()
        call, coming = dialect.call, list(script.texts)
        async for message in socket:
            if isinstance(message, str):
                call.received.append(message := json.loads(message))
            audio, replies, ends = dialect.read(message)
            now = time.perf_counter()
            call.seconds += len(audio) / 2 / dialect.rate
            call.frames += bool(audio)
            assert call.seconds < now - opened + 0.25, "the audio came faster than real time"
            await self._send(socket, replies)
            while coming and coming[0][0] <= call.seconds + 1e-6:
                _, text, final = coming.pop(0)
                outbox.put_nowait((now + script.delay, dialect.text(text, final), False))
                dialect.turn += final
            if socket.fault and call.seconds > 0.15:
                await self._misbehave(socket)
            elif ends:
                outbox.put_nowait((now + script.last_delay, dialect.flushed(script.last), dialect.closes))

    async def _misbehave(self, socket):
        match socket.fault:
            case "drop":
                socket.transport.abort()
            case "hang up":
                await socket.close()
            case (code, reason):
                await socket.close(code, reason)
            case dict(message):
                await self._send(socket, [message])

    async def _write(self, socket, outbox):
        while True:
            due, messages, closes = await outbox.get()
            await asyncio.sleep(due - time.perf_counter())
            try:
                await self._send(socket, messages)
            except ConnectionClosed:
                return
            if closes:
                socket.dialect.call.is_open = False
                await socket.close(socket.dialect.close_code)

    async def _send(self, socket, messages):
        for message in messages:
            socket.dialect.call.sent.append(message)
            await socket.send(json.dumps(message))
