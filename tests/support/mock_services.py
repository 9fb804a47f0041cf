"""The paid services, as one HTTP server on loopback that enforces their documented requests.

    with MockService(latency=0.2) as service:
        earmark.run(manifest, [service.system("openai:whisper-1")])
        service.requests, service.billed

It hears `tests.support.tones` speech perfectly. `fault` may answer any request in its place, and
`routes` takes more endpoints.
"""

import io
import json
import math
import re
import threading
import time
import wave
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np

from tests.support.tones import hear, speaker_of

OUTPUT_TOKEN_CAP = 2000
AUDIO_TOKENS_A_SECOND = 10
POLLS_A_MINUTE = 60


@dataclass
class Request:
    number: int
    """From 1, in order of arrival."""
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    arrived: float
    answered: float | None = None
    status: int | None = None
    seconds: float | None = None
    heard: str | None = None
    usage: dict | None = None
    """Set once it is billed: `seconds`, and for a token-priced model its tokens."""

    @cached_property
    def form(self):
        """Each multipart field's values. `file` has one: its name and its bytes."""
        boundary = self.headers.get_param("boundary")
        fields = {}
        for part in self.body.split(b"--" + boundary.encode())[1:-1] if boundary else ():
            head, _, value = part[:-2].partition(b"\r\n\r\n")
            name, file = re.search(r' name="(.*?)"(?:; filename="(.*?)")?', head.decode()).groups()
            fields.setdefault(name, []).append((file, value) if file else value.decode())
        return fields

    @cached_property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response(Exception):
    """Returned or raised. Status 0 drops the connection."""

    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)
    billed: bool = False
    """As a fault: the service does the work and bills it, and only its answer goes wrong."""


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": "invalid_request_error", "code": code}}
    return Response(status, body, {name.replace("_", "-"): str(value) for name, value in headers.items()})


FAULTS = {
    "rate limit": error(429, "Rate limit reached", "rate_limit_exceeded", Retry_After=0),
    "server error": error(500, "The server had an error"),
    "dropped": Response(0, billed=True),
    "error with 200": Response(200, {"error": "failed to read audio"}),
    "malformed": Response(200, b'{"text": "ant b', billed=True),
}


def random_faults(share, seed=0):
    """A `fault` that spoils this share of requests, in each of the five ways."""

    def fault(request):
        draw = np.random.default_rng([seed, request.number]).random() / share
        return list(FAULTS.values())[int(draw * len(FAULTS))] if draw < 1 else None

    return fault


@dataclass
class MockService:
    key: str | None = None
    """If given, a request without it gets a 401 that echoes the key it had."""
    latency: float = 0.0
    fault: object = None
    """A function of the `Request` that gives a `Response`, or None to go on as usual."""
    replay: object = None
    """A real response to give, in place of what was heard."""
    recognise: object = hear
    max_bytes: int = 25_000_000
    max_seconds: float = 1400
    tokens_per_word: float = 1.3
    job_seconds: float = 0.0
    """How long an AssemblyAI job takes."""

    def __post_init__(self):
        self.requests, self.most_in_flight = [], 0
        self._in_flight, self._lock, self._uploads = 0, threading.Lock(), {}
        self.kept = {}
        """What AssemblyAI and ElevenLabs hold of each transcription until it is deleted, by its id."""
        self.routes = {
            "POST /v1/audio/transcriptions": self._openai,
            "POST /openai/v1/audio/transcriptions": self._groq,
            "POST /mistral/v1/audio/transcriptions": self._mistral,
            "POST /v1/listen": self._deepgram,
            "POST /v1/speech-to-text": self._elevenlabs,
            "DELETE /v1/speech-to-text/transcripts/": lambda request: self._delete(request, "xi-api-key"),
            "POST /v2/upload": self._upload,
            "POST /v2/transcript": self._order,
            "GET /v2/transcript/": self._poll,
            "DELETE /v2/transcript/": self._delete,
        }
        """By the start of the request line. Each takes a `Request`, and gives JSON or a `Response`."""

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def system(self, system="openai:whisper-1", **options):
        """The text that points a system here."""
        backend = system.partition(":")[0].rpartition("=")[2]
        path = {"openai": "/v1", "groq": "/openai/v1", "mistral": "/mistral/v1"}.get(backend, "")
        return f"{system}?" + "&".join(
            f"{k}={v}" for k, v in {"base_url": self.url + path, **options}.items()
        )

    @property
    def billed(self):
        return [request for request in self.requests if request.usage]

    def answer(self, method, target, headers, body):
        parts = urlsplit(target)
        with self._lock:
            number = len(self.requests) + 1
            request = Request(
                number, method, parts.path, parse_qs(parts.query), headers, body, time.monotonic()
            )
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        response = self.fault and self.fault(request)
        if not response or response.billed:
            usual = self._route(request)
            response = response or usual
        if request.usage:
            time.sleep(max(request.arrived + self.latency - time.monotonic(), 0))
        if len(body) > 1_000_000:
            request.body, _ = b"", vars(request).pop("form", None)
        with self._lock:
            self._in_flight -= 1
        request.status, request.answered = response.status, time.monotonic()
        return response

    def authorise(self, request, header="Authorization", scheme="Bearer "):
        if self.key and request.headers.get(header) != scheme + self.key:
            raise error(401, f"Incorrect API key provided: {request.headers.get(header)}", "invalid_api_key")

    def _route(self, request):
        line = f"{request.method} {request.path}"
        route = next((route for start, route in self.routes.items() if line.startswith(start)), None)
        try:
            answer = route(request) if route else error(404, "Not Found")
        except Response as refusal:
            return _in_the_vendors_words(refusal, request.path)
        return answer if isinstance(answer, Response) else Response(200, answer)

    def _listen(self, request, audio):
        if len(audio) > self.max_bytes:
            raise error(413, f"Maximum content size limit ({self.max_bytes}) exceeded")
        with wave.open(io.BytesIO(audio)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
            request.seconds = seconds = len(samples) / file.getframerate()
        _require(seconds >= 0.16, "Audio file is too short.")
        _require(
            seconds <= self.max_seconds,
            f"audio duration {seconds} seconds is longer than {self.max_seconds} seconds "
            "which is the maximum for this model",
        )
        heard = self.recognise(samples)
        request.heard, request.usage = heard.text, {"seconds": seconds}
        return heard

    def _file(self, request, fields):
        _require(request.form.keys() <= {"file", *fields.split()}, f"Unknown field in {list(request.form)}")
        name, audio = request.form["file"][0]
        _require(name.endswith(".wav"), "Unsupported format")
        return audio

    def _openai(self, request):
        self.authorise(request)
        (model,), form = request.form["model"], request.form
        fields = "model response_format temperature chunking_strategy " + {
            "gpt-transcribe": "prompt languages[] keywords[]",
            "gpt-4o-transcribe-diarize": "language",
        }.get(model, "prompt language timestamp_granularities[]")
        formats = ["diarized_json"] if "diarize" in model else [] if "gpt-" in model else ["verbose_json"]
        _require(all(len(code) == 2 for code in form.get("language", ())), "Language must be ISO-639-1")
        _check_terms(form.get("keywords[]", ()), math.inf, r"[^<>\r\n]+")
        heard, document = self._whisper(request, fields, formats, "english")
        request.usage = document["usage"] = {"type": "duration", "seconds": math.ceil(request.seconds)}
        if model.startswith("gpt-4o"):
            words, audio = heard.text.split(), math.ceil(request.seconds * AUDIO_TOKENS_A_SECOND)
            output = min(math.ceil(len(words) * self.tokens_per_word), OUTPUT_TOKEN_CAP)
            tokens = {"input_tokens": audio, "output_tokens": output, "total_tokens": audio + output}
            request.usage = {"seconds": request.seconds, "audio_tokens": audio, **tokens}
            details = {"audio_tokens": audio, "text_tokens": 0}
            document["text"] = " ".join(words[: int(OUTPUT_TOKEN_CAP / self.tokens_per_word)])
            document["usage"] = {"type": "tokens", **tokens, "input_token_details": details}
        if model == "gpt-transcribe":
            document["languages"] = [{"code": "en"}] if heard.text else []
        if form.get("response_format") == ["diarized_json"]:
            _require(request.seconds <= 30 or "chunking_strategy" in form, "chunking_strategy is required")
            turns = _timed(heard.words, "text", id="0", type="transcript.text.segment")
            turns = _labelled(turns, "speaker", "AB".__getitem__)
            document |= {"task": "transcribe", "duration": request.seconds, "segments": turns}
        return self.replay or document

    def _groq(self, request):
        """It reports no usage."""
        self.authorise(request)
        fields = "model response_format prompt temperature language timestamp_granularities[]"
        _require(len(request.form.get("prompt", [""])[0]) <= 896, "prompt must be 896 characters or fewer")
        _, document = self._whisper(request, fields, ["verbose_json"], "English")
        return self.replay or document | {"x_groq": {"id": f"req_{request.number}"}}

    def _whisper(self, request, fields, formats, language):
        (wanted,) = request.form.get("response_format", ["json"])
        times = request.form.get("timestamp_granularities[]", ())
        _require(wanted in ["json", *formats], "response_format is not compatible with this model")
        _require(wanted == "verbose_json" or not times, "timestamps need verbose_json")
        heard = self._listen(request, self._file(request, fields))
        document = {"text": heard.text}
        if wanted == "verbose_json":
            document |= {"language": language, "duration": request.seconds}
            if "segment" in times or not times:
                scores = {"avg_logprob": -0.2, "compression_ratio": 1, "no_speech_prob": 0, "temperature": 0}
                document["segments"] = _timed(heard.segments, "text", id=0, seek=0, tokens=[], **scores)
            if "word" in times:
                document["words"] = _timed(heard.words, "word")
        return heard, document

    def _mistral(self, request):
        self.authorise(request)
        fields = "model language temperature context_bias timestamp_granularities stream diarize"
        audio, timed = self._file(request, fields), "timestamp_granularities" in request.form
        _require(not (timed and "language" in request.form), "timestamps are not compatible with language")
        is_diarized = request.form.get("diarize") == ["true"]
        _require(timed or not is_diarized, "diarize needs the segment granularity")
        _check_terms(request.form.get("context_bias", ()), 100, r"[^\s,]+")
        heard = self._listen(request, audio)
        segments = _timed(
            heard.words if is_diarized else heard.segments, "text", type="transcription_segment"
        )
        segments = _labelled(segments, "speaker_id", "speaker_{}".format) if is_diarized else segments
        return self.replay or {
            "model": request.form["model"][0],
            "text": heard.text,
            "language": None,
            "segments": segments if timed else [],
            "usage": {
                "prompt_audio_seconds": int(request.seconds),
                "prompt_tokens": 4,
                "completion_tokens": 9,
            },
        }

    def _deepgram(self, request):
        self.authorise(request, scheme="Token ")
        known = {"model", "language", "detect_language", "smart_format", "filler_words", "mip_opt_out"}
        is_nova_3 = request.query.get("model", [""])[0].startswith("nova-3")
        known |= {"diarize_model", "keyterm" if is_nova_3 else "keywords"}
        _require(request.query.get("diarize_model", ["v2"])[0] in ("latest", "v1", "v2"), "No such diarizer")
        _require(len(" ".join(request.query.get("keyterm", ()))) <= 2000, "Keyterm limit of 500 tokens")
        _check_terms(request.query.get("keywords", ()), 100)
        _require("model" in request.query and request.query.keys() <= known, "Invalid query string")
        _require("_" not in str(request.query.get("language")), "No such model/language/tier combination")
        heard = self._listen(request, request.body)
        words = [word | {"punctuated_word": word["word"]} for word in _timed(heard.words, "word")]
        words = _labelled(words, "speaker", int) if "diarize_model" in request.query else words
        channel = {"alternatives": [{"transcript": heard.text, "words": words}]}
        if "detect_language" in request.query:
            channel["detected_language"] = "en"
        return self.replay or {"metadata": {"duration": request.seconds}, "results": {"channels": [channel]}}

    def _elevenlabs(self, request):
        self.authorise(request, "xi-api-key", "")
        fields = "model_id language_code tag_audio_events diarize no_verbatim seed keyterms"
        audio = self._file(request, f"{fields} entity_detection entity_redaction webhook_metadata")
        _require("model_id" in request.form, "model_id is required")
        _check_terms(
            request.form.get("keyterms", ()), 1000, r"(?=.{,50}$)[^ <>{}\[\]\\]+( [^ <>{}\[\]\\]+){,4}"
        )
        heard = self._listen(request, audio)
        tag = "" if request.form.get("tag_audio_events") == ["false"] else " (beeping)"
        words, timed = [], _timed(heard.words, "text", type="word", logprob=0)
        is_diarized = request.form.get("diarize") == ["true"]
        for word in _labelled(timed, "speaker_id", "speaker_{}".format) if is_diarized else timed:
            words += word, word | {"text": " ", "type": "spacing", "start": word["end"]}
        document = self.kept[f"kept-{request.number}"] = {
            "transcription_id": f"kept-{request.number}",
            "language_code": "eng",
            "language_probability": 1,
            "text": heard.text + tag,
            "words": words[:-1],
        }
        return self.replay or document

    def _upload(self, request):
        self.authorise(request, scheme="")
        url = f"https://uploads.invalid/{request.number}"
        self._uploads[url] = request.body
        return {"upload_url": url}

    def _order(self, request):
        self.authorise(request, scheme="")
        order = request.json
        known = {"audio_url", "speech_models", "language_code", "language_detection", "disfluencies"}
        known |= {"speaker_labels", "keyterms_prompt"}
        most = 200 if order.get("speech_models") == ["universal-2"] else 1000
        _check_terms(order.get("keyterms_prompt", ()), most, r"\S+( \S+){,5}")
        _require(
            isinstance(order.get("speech_models"), list) and order.keys() <= known, "Invalid endpoint schema"
        )
        heard = self._listen(request, self._uploads.pop(order["audio_url"]))
        job = {"id": f"job-{request.number}", "audio_url": order["audio_url"], "error": None}
        words = _timed(heard.words, "text", lambda seconds: round(1000 * seconds), confidence=1)
        words = _labelled(words, "speaker", "AB".__getitem__) if order.get("speaker_labels") else words
        result = {"status": "completed", "text": heard.text, "words": words}
        if order.get("language_detection") and not heard.text:
            said = "language_detection cannot be performed on files with no spoken audio."
            result = {"status": "error", "error": said}
        self.kept[job["id"]] = job, self.replay or result, time.monotonic() + self.job_seconds
        return job | {"status": "queued"}

    def _poll(self, request):
        self.authorise(request, scheme="")
        lately = (each.arrived > request.arrived - 60 for each in self.requests if each.path == request.path)
        if sum(lately) > POLLS_A_MINUTE:
            raise error(429, "Too many requests for this transcript", Retry_After=60)
        job, result, ready = self.kept[request.path.rpartition("/")[2]]
        return job | (result if time.monotonic() >= ready else {"status": "processing"})

    def _delete(self, request, header="Authorization"):
        self.authorise(request, header, "")
        if not self.kept.pop(request.path.rpartition("/")[2], None):
            raise error(404, "Not Found")
        return {"audio_url": "http://deleted_by_user", "status": "completed", "text": "Deleted by user."}


def _in_the_vendors_words(refusal, path):
    """Refusals are raised in OpenAI's shape."""
    said = refusal.body["error"]
    shapes = {
        "/v2/": {"error": said["message"]},
        "/v1/listen": {"err_code": said["code"], "err_msg": said["message"]},
        "/v1/speech-to-text": {"detail": {"status": said["code"], "message": said["message"]}},
        "/mistral/": {"object": "error", **said},
    }
    body = next((shape for start, shape in shapes.items() if path.startswith(start)), refusal.body)
    return Response(refusal.status, body, refusal.headers)


def _require(condition, message):
    if not condition:
        raise error(400, message, "invalid_value")


def _check_terms(terms, most, pattern=".+"):
    _require(len(terms) <= most and all(re.fullmatch(pattern, term) for term in terms), "Invalid terms")


def _labelled(words, field, label):
    """Two people speak, and `speaker_of` tells whose each word is."""
    return [word | {field: label(speaker_of(word.get("word") or word["text"]))} for word in words]


def _timed(items, name, unit=float, **more):
    return [{name: item.text, "start": unit(item.start), "end": unit(item.end), **more} for item in items]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill their clients.
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            raise ConnectionError
        response = self.server.service.answer(self.command, self.path, self.headers, body)
        if not response.status:
            self.close_connection = True
            return
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response_only(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **response.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_DELETE = do_POST

    def log_message(self, *_):
        pass
