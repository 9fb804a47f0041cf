"""Judges' services for `MockService`, and run folders with transcripts that a test planted."""

import base64
import io
import json
import wave
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import numpy as np

from earmark.api.results import conclude, new_record
from earmark.audio.encode import encode_audio
from earmark.config.load import load_config
from earmark.records import Attempt, Clip, SystemRecord
from earmark.runfolder.data import RunData
from earmark.runfolder.folder import OutputFolder
from earmark.storage import file_digest
from earmark.transcript import SAMPLE_RATE
from tests.support.mock_services import AUDIO_TOKENS_A_SECOND, Response, error
from tests.support.tones import hear

SERVED_AS = "judge-2027-01"
THOUGHT_TOKENS = 300


def planted_run(folder, sounds, systems, references=None, metadata=None, **settings):
    """`systems` maps each name to one transcript for each sound; None is a failed attempt."""
    folder.mkdir(parents=True, exist_ok=True)
    clips = []
    for index, samples in enumerate(sounds):
        file = folder.with_name(f"{folder.name}-{index}.wav")
        file.write_bytes(encode_audio(samples, "wav"))
        about = {
            "reference": references and references[index],
            "metadata": metadata[index] if metadata else {},
        }
        clips.append(
            Clip(
                f"clip{index}", str(file), 0.0, len(samples) / SAMPLE_RATE, digest=file_digest(file), **about
            )
        )
    config = load_config("run", {"plot": False, "audio": False, **settings})
    series = {
        (name, "clean", 0): [
            Attempt(name, clip.id, status="failed" if text is None else "ok", transcript=text)
            for clip, text in zip(clips, texts, strict=True)
        ]
        for name, texts in systems.items()
    }
    record = new_record("run", config, [SystemRecord(name) for name in systems], [])
    with OutputFolder(folder) as output:
        conclude(RunData(record, clips, series), config, output)
    return folder


def google_error(status, name, message, *details):
    return Response(
        status, {"error": {"code": status, "message": message, "status": name, "details": details}}
    )


@dataclass
class Asked:
    instructions: str
    transcripts: list | None
    seconds: float
    heard: str


@dataclass
class MockJudge:
    """Adds Gemini and chat endpoints to a service. It hears tone speech, and scores by likeness."""

    service: object
    spoil: object = None
    """A function of what was `Asked` and of the answer, which gives the text to send; None is blocked."""
    asked: list = field(default_factory=list)

    def __post_init__(self):
        self.service.routes |= {"POST /v1/models/": self._gemini, "POST /v1/chat/completions": self._chat}

    def _answer(self, request, instructions, audio, data, tokens_a_second=32):
        with wave.open(io.BytesIO(audio)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
        asked = Asked(instructions, data and json.loads(data), len(samples) / SAMPLE_RATE, hear(samples).text)
        self.asked.append(asked)
        likeness = (
            SequenceMatcher(None, text.split(), asked.heard.split()).ratio()
            for text in asked.transcripts or ()
        )
        scores = [3 if each == 1 else 1 if each > 0.5 else -3 for each in likeness]
        answer = {"speech": bool(asked.heard), "scores": scores} if data else {"text": asked.heard}
        text = self.spoil(asked, answer) if self.spoil else json.dumps(answer)
        audio_tokens = round(tokens_a_second * asked.seconds)
        request.usage = {
            "audio": audio_tokens,
            "input": audio_tokens + len(instructions + (data or "")) // 4,
            "output": len(text or "") // 3,
        }
        return text

    def _gemini(self, request):
        if self.service.key and request.headers.get("x-goog-api-key") != self.service.key:
            message = f"API key not valid: {request.headers.get('x-goog-api-key')}"
            raise google_error(400, "INVALID_ARGUMENT", message, {"reason": "API_KEY_INVALID"})
        body = request.json
        config = body["generationConfig"]
        if not request.path.endswith(":generateContent") or config.keys() & {"temperature", "topP", "topK"}:
            raise google_error(400, "INVALID_ARGUMENT", "Unknown method or field.")
        (content,) = body["contents"]
        audio, *data = content["parts"]
        text = self._answer(
            request,
            body["systemInstruction"]["parts"][0]["text"],
            base64.urlsafe_b64decode(audio["inlineData"]["data"]),
            data[0]["text"] if data else None,
        )
        usage = request.usage
        tokens = {
            "promptTokenCount": usage["input"],
            "candidatesTokenCount": usage["output"],
            "thoughtsTokenCount": THOUGHT_TOKENS,
            "promptTokensDetails": [{"modality": "AUDIO", "tokenCount": usage["audio"]}],
        }
        usage["output"] += THOUGHT_TOKENS
        reply = {"usageMetadata": tokens, "modelVersion": SERVED_AS}
        if text is None:
            return reply | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        return reply | {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}]
        }

    def _chat(self, request):
        self.service.authorise(request)
        if "response_format" in request.json:
            raise error(400, "response_format is not supported with this model")
        system, user = request.json["messages"]
        audio, *data = user["content"]
        samples = base64.b64decode(audio["input_audio"]["data"], validate=True)
        text = self._answer(
            request, system["content"], samples, data[0]["text"] if data else None, AUDIO_TOKENS_A_SECOND
        )
        usage = request.usage
        return {
            "model": SERVED_AS,
            "choices": [
                {"message": {"content": text}, "finish_reason": "stop" if text else "content_filter"}
            ],
            "usage": {
                "prompt_tokens": usage["input"],
                "completion_tokens": usage["output"],
                "prompt_tokens_details": {"audio_tokens": usage["audio"]},
            },
        }
