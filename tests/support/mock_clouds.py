"""Speechmatics, Azure's fast transcription, Google and Amazon, as further routes of `MockService`."""

import json
import re
import time
from urllib.parse import unquote

from tests.support.mock_services import MockService, Response
from tests.support.tones import speaker_of

LOCALE = r"[a-z]{2,3}(-[A-Z][a-z]{3})?-[A-Z]{2}"
ACCOUNTS = {
    "speechmatics:enhanced": {},
    "azure-fast:standard": {},
    "google:chirp_3": {"project": "trial", "bucket": "trial"},
    "amazon:transcribe": {"bucket": "trial"},
}
"""Each system, and the options that it needs to do all that it can."""


class Refusal(Exception):
    def __init__(self, message, status=400, code="BadRequestException"):
        self.message, self.status, self.code = message, status, code


def require(condition, message, *status_and_code):
    if not condition:
        raise Refusal(message, *status_and_code)


class MockClouds(MockService):
    """`kept` holds every object, job and vocabulary until it is deleted."""

    job_error = None
    """Makes each job end in this failure."""

    def __post_init__(self):
        super().__post_init__()
        self._operations = {}
        routes = {
            "POST /v2/jobs": self._speechmatics_order,
            "GET /v2/jobs/": self._speechmatics_job,
            "DELETE /v2/jobs/": self._speechmatics_delete,
            "POST /speechtotext/transcriptions:transcribe": self._azure,
            "POST /v2/projects/trial/": self._google,
            "GET /v2/projects/trial/": self._google_operation,
            "POST /upload/storage/v1/b/trial/o": self._google_upload,
            "DELETE /storage/v1/b/trial/o/": self._google_delete,
            "PUT /": self._s3,
            "DELETE /trial/": self._s3,
            "GET /results/": self._amazon_result,
        }
        self.routes |= {**routes, "POST /": self._amazon}

    def _route(self, request):
        try:
            return super()._route(request)
        except Refusal as refusal:
            said, code = refusal.message, refusal.code
            if request.method == "PUT":
                return Response(
                    refusal.status, f"<Error><Code>{code}</Code><Message>{said}</Message></Error>".encode()
                )
            if "X-Amz-Target" in request.headers:
                return Response(refusal.status, {"__type": code, "Message": said})
            if request.path.startswith("/v2/jobs"):
                return Response(
                    refusal.status, {"code": refusal.status, "error": "Job rejected", "detail": said}
                )
            if request.path.startswith("/speechtotext"):
                return Response(refusal.status, {"code": code, "message": said})
            return Response(refusal.status, {"error": {"code": refusal.status, "message": said}})

    def _is_running(self, started):
        return time.monotonic() < started + self.job_seconds

    def _speechmatics_order(self, request):
        self.authorise(request)
        require(request.form.keys() == {"config", "data_file"}, "config and data_file are required")
        config = json.loads(request.form["config"][0])
        own = config["transcription_config"]
        require(config["type"] == "transcription", "type must be transcription")
        known = {"language", "language_hints", "model", "diarization", "additional_vocab"}
        require(own.keys() <= known, "Unknown property")
        require(own["model"] in ("standard", "enhanced", "melia-1", "oak-1"), "No such model")
        languages = "multi" if own["model"].endswith("-1") else "(?!zh)[a-z]{2,3}|auto"
        require(re.fullmatch(languages, own["language"]), "No such language")
        require(all(each.keys() == {"content"} for each in own.get("additional_vocab", ())), "Invalid vocab")
        labels = "S{}".format if own.get("diarization") == "speaker" else lambda _: "UU"
        results = [
            {
                "type": "word",
                "start_time": word.start,
                "end_time": word.end,
                "alternatives": [
                    {
                        "content": word.text,
                        "confidence": 1,
                        "language": "en",
                        "speaker": labels(speaker_of(word.text)),
                    }
                ],
            }
            for word in self._listen(request, request.form["data_file"][0][1]).words
        ]
        error, detection = self.job_error, config.get("language_identification_config", {})
        if own["language"] == "auto" and not results:
            error = "No speech found for language identification"
        elif own["language"] == "auto" and detection.get("low_confidence_action") != "allow":
            error = "Language identification could not identify any language with sufficient confidence"
        self.kept[name := f"job{request.number}"] = results, time.monotonic(), error
        return Response(201, {"id": name})

    def _speechmatics_job(self, request):
        self.authorise(request)
        name = request.path.split("/")[3]
        results, started, error = self.kept[name]
        job = {"id": name, "created_at": "2027-01-01T00:00:00Z", "data_name": "audio.wav"}
        if request.path.endswith("/transcript"):
            require(not self._is_running(started), "The job is not done", 404)
            metadata = {"created_at": job["created_at"], "type": "transcription"}
            return {"format": "2.9", "job": job, "metadata": metadata, "results": results}
        status = "running" if self._is_running(started) else "rejected" if error else "done"
        return {"job": job | {"status": status, "errors": error and [{"message": error}]}}

    def _speechmatics_delete(self, request):
        self.authorise(request)
        require((name := request.path.split("/")[3]) in self.kept, "Job not found", 404)
        require(
            request.query.get("force") == ["true"] or not self._is_running(self.kept[name][1]), "Locked", 423
        )
        del self.kept[name]
        return {"job": {"id": name, "status": "deleted"}}

    def _azure(self, request):
        self.authorise(request, "Ocp-Apim-Subscription-Key", "")
        require(request.query == {"api-version": ["2025-10-15"]}, "Unknown version", 404)
        require(request.form.keys() == {"audio", "definition"}, "audio and definition are required")
        own = json.loads(request.form["definition"][0])
        require(
            own.keys() <= {"locales", "profanityFilterMode", "diarization", "phraseList"}, "Unknown field"
        )
        require(all(re.fullmatch(LOCALE, each) for each in own.get("locales", ())), "InvalidLocale")
        require(2 <= own.get("diarization", {}).get("maxSpeakers", 2) <= 35, "maxSpeakers is out of range")
        heard, phrases = self._listen(request, request.form["audio"][0][1]), []
        require(heard.text or own.get("locales"), "No language was identified.", 422, "UnprocessableEntity")
        for word in heard.words:
            span = round(1000 * word.start), round(1000 * (word.end - word.start))
            timed = {"text": word.text, "offsetMilliseconds": span[0], "durationMilliseconds": span[1]}
            speaker = (
                {"speaker": 1 + speaker_of(word.text)} if own.get("diarization", {}).get("enabled") else {}
            )
            phrases.append(timed | speaker | {"words": [timed], "locale": "en-US", "confidence": 1})
        # Left alone, it masks some words.
        text = heard.text if own.get("profanityFilterMode") == "None" else "*" * len(heard.text)
        length = round(1000 * request.seconds)
        return {"durationMilliseconds": length, "combinedPhrases": [{"text": text}], "phrases": phrases}

    def _google(self, request):
        """Google's own message types refuse any field that the service does not have."""
        from google.cloud.speech_v2.types import BatchRecognizeRequest, RecognizeRequest
        from google.protobuf.json_format import ParseError

        self.authorise(request)
        place = re.fullmatch(r"/v2/(.*)/recognizers/_:(recognize|batchRecognize)", request.path)
        require(place, "Not Found", 404)
        try:
            asked = (RecognizeRequest if place[2] == "recognize" else BatchRecognizeRequest).from_json(
                request.body
            )
        except ParseError as error:
            raise Refusal(str(error)) from None
        config = asked.config
        require(
            "auto_decoding_config" in config and config.model, "A decoding config and a model are required"
        )
        require(re.fullmatch(f"auto|{LOCALE}", config.language_codes[0]), "The language is not supported")
        labels = "diarization_config" in config.features
        if place[2] == "recognize":
            require(len(asked.content) < 60 * 32_000, "Audio can be of a maximum of 60 seconds.")
            require(not labels, "Diarization needs BatchRecognize")
            return self._google_results(request, asked.content, config, labels)
        (file,) = asked.files
        require("inline_response_config" in asked.recognition_output_config, "An output config is required")
        results = self._google_results(request, self.kept[file.uri], config, labels)
        outcome = (
            {"error": {"message": self.job_error}}
            if self.job_error
            else {"inlineResult": {"transcript": results}}
        )
        name = f"{place[1]}/operations/op{request.number}"
        self._operations[name] = {file.uri: outcome}, time.monotonic()
        return {"name": name}

    def _google_results(self, request, audio, config, labels):
        heard = self._listen(request, audio)
        times = config.features.enable_word_time_offsets
        require(not times or request.seconds <= 1200, "Word times are for files of up to 20 minutes.")
        words = [
            {"word": word.text}
            | ({"startOffset": f"{word.start:.3f}s", "endOffset": f"{word.end:.3f}s"} if times else {})
            | ({"speakerLabel": str(speaker_of(word.text))} if labels else {})
            for word in (heard.words if times or labels else ())
        ]
        result = {"alternatives": [{"transcript": heard.text, "words": words}], "languageCode": "en-US"}
        return {"results": [result]} if heard.text else {"metadata": {"totalBilledDuration": "1s"}}

    def _google_operation(self, request):
        self.authorise(request)
        results, started = self._operations[name := request.path.removeprefix("/v2/")]
        kind = "type.googleapis.com/google.cloud.speech.v2.BatchRecognizeResponse"
        done = {"done": True, "response": {"@type": kind, "results": results}}
        return {"name": name} | ({} if self._is_running(started) else done)

    def _google_upload(self, request):
        self.authorise(request)
        require(request.query["uploadType"] == ["media"], "Invalid upload type")
        self.kept[f"gs://trial/{request.query['name'][0]}"] = request.body
        return {"kind": "storage#object", "name": request.query["name"][0]}

    def _google_delete(self, request):
        self.authorise(request)
        require(
            self.kept.pop(f"gs://trial/{unquote(request.path.rpartition('/')[2])}", None),
            "No such object",
            404,
        )
        return Response(204, b"")

    def _signed(self, request, code):
        access_key = self.key and self.key.partition(":")[0]
        is_signed = f"Credential={access_key}/" in request.headers.get("Authorization", "")
        require(
            not self.key or is_signed, "The security token is invalid.", 403 if "Key" in code else 400, code
        )

    def _s3(self, request):
        self._signed(request, "InvalidAccessKeyId")
        require(
            request.path.startswith("/trial/"), "The specified bucket does not exist", 404, "NoSuchBucket"
        )
        if request.method == "PUT":
            self.kept[f"s3:/{request.path}"] = request.body
        else:
            self.kept.pop(f"s3:/{request.path}", None)
        return Response(200 if request.method == "PUT" else 204, b"")

    def _amazon(self, request):
        self._signed(request, "UnrecognizedClientException")
        action, asked = request.headers["X-Amz-Target"].removeprefix("Transcribe."), request.json
        name = asked.get("TranscriptionJobName") or asked["VocabularyName"]
        if action == "StartTranscriptionJob":
            self.kept[name] = self._amazon_results(request, asked), time.monotonic()
        elif action == "CreateVocabulary":
            require(all(re.fullmatch(r"[^\s\d]+", each) for each in asked["Phrases"]), "Invalid phrase")
            self.kept[name] = asked["LanguageCode"], time.monotonic()
        require(name in self.kept, "The requested job couldn't be found. Check the job name.")
        is_running = self._is_running(self.kept[name][1])
        if action.startswith("Delete"):
            require(not is_running, "The job is in progress.")
            del self.kept[name]
            return {}
        if "Vocabulary" in action:
            return {"VocabularyState": "PENDING" if is_running else "READY"}
        error = self.job_error or self.kept[name][0].get("failure")
        status = "IN_PROGRESS" if is_running else "FAILED" if error else "COMPLETED"
        job = {
            "TranscriptionJobName": name,
            "TranscriptionJobStatus": status,
            "FailureReason": error,
        }
        return {
            "TranscriptionJob": job
            | {"Transcript": {"TranscriptFileUri": f"{self.url}/results/{name}?sig=1"}}
        }

    def _amazon_results(self, request, asked):
        settings = asked.get("Settings", {})
        require(
            ("LanguageCode" in asked) != ("IdentifyLanguage" in asked), "Give one way to tell the language"
        )
        require(("ShowSpeakerLabels" in settings) == ("MaxSpeakerLabels" in settings), "Give both or neither")
        if vocabulary := settings.get("VocabularyName"):
            language, started = self.kept[vocabulary]
            require(
                language == asked.get("LanguageCode") and not self._is_running(started), "Unusable vocabulary"
            )
        heard = self._listen(request, self.kept[asked["Media"]["MediaFileUri"]])
        require(request.seconds >= 0.5, "The input media file length is too small.")
        if "IdentifyLanguage" in asked and not heard.text:
            return {
                "failure": "Your audio file must have a speech segment long enough in duration to perform"
            }
        items = [
            {
                "start_time": str(word.start),
                "end_time": str(word.end),
                "alternatives": [{"content": word.text}],
            }
            | ({"speaker_label": f"spk_{speaker_of(word.text)}"} if settings.get("ShowSpeakerLabels") else {})
            for word in heard.words
        ]
        return {"transcripts": [{"transcript": heard.text}], "items": items}

    def _amazon_result(self, request):
        require(
            request.query == {"sig": ["1"]} and "Authorization" not in request.headers, "Bad signature", 403
        )
        return {"status": "COMPLETED", "results": self.kept[request.path.rpartition("/")[2]][0]}
