"""The Azure Speech container, through Microsoft's SDK. It is given a host and never a region."""

import asyncio
import re
import time
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from earmark.audio.encode import to_pcm
from earmark.audio.sound import Samples
from earmark.backends.base import Reply, Task, Traits, TryAgain
from earmark.backends.hosted.failures import no_answer
from earmark.backends.hosted.service import Service, ServiceOptions
from earmark.errors import InputError, MissingRequirement, install_command
from earmark.transcript import SAMPLE_RATE, Segment, Transcript, Usage, bare_code

_TICKS_A_SECOND = 10_000_000
_PUBLIC_CLOUD = (".microsoft.com", ".microsoft.us", ".azure.com", ".azure.cn", ".azure.us")
_STATUS_OF = {"BadRequest": 400, "AuthenticationFailure": 401, "Forbidden": 403, "TooManyRequests": 429}


class AzureBackend(Service[ServiceOptions]):
    """Transcribes with an Azure Speech container. The model is its locale, such as `en-US`."""

    vendor = "azure"
    home = "ws://localhost:5000"
    key_variable = None
    example_model = "en-US"
    schemes = ("ws", "wss")
    default_concurrency = 1

    def __init__(self, model: str, options: ServiceOptions) -> None:
        super().__init__(model, options)
        if self.address.name.rstrip(".").endswith(_PUBLIC_CLOUD):
            raise InputError(
                "azure: is for a Speech container that you run. This base_url is the public cloud."
            )
        if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z]+)+", self.model):
            raise InputError(f"azure: takes its container's locale, as in azure:en-US, not '{self.model}'.")

    def traits(self) -> Traits:
        return replace(super().traits(), word_times=False)

    def check(self) -> None:
        super().check()
        if not all(map(find_spec, ("azure", "azure.cognitiveservices", "azure.cognitiveservices.speech"))):
            raise MissingRequirement(f"azure: needs Microsoft's Speech SDK. Run: {install_command('azure')}")

    def check_language(self, language: str) -> None:
        if bare_code(language) != bare_code(self.model):
            raise InputError(
                f"azure:{self.model} hears only that language. For '{language}', run its container."
            )

    async def execute(self, task: Task) -> Reply:
        import azure.cognitiveservices.speech as sdk

        seconds, loop = len(task.audio) / SAMPLE_RATE, asyncio.get_running_loop()
        events: asyncio.Queue[Any] = asyncio.Queue()
        recogniser = await asyncio.to_thread(self._recogniser, sdk, task.audio)
        for signal in (recogniser.recognized, recogniser.canceled):
            signal.connect(lambda event: loop.call_soon_threadsafe(events.put_nowait, event.result))
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self.timeout(seconds)):
                await asyncio.to_thread(recogniser.start_continuous_recognition)
                segments = await self._collect(sdk, events)
            latency = time.perf_counter() - started
        except TimeoutError:
            raise no_answer(self.address.host, self.timeout(seconds)) from None
        finally:
            for signal in (recogniser.recognized, recogniser.canceled):
                signal.disconnect_all()
            await asyncio.to_thread(recogniser.stop_continuous_recognition)
        text = " ".join(segment.text for segment in segments)
        return Reply(Transcript(text, tuple(segments), bare_code(self.model)), Usage(seconds), latency)

    def _recogniser(self, sdk: Any, audio: Samples) -> Any:
        config = sdk.SpeechConfig(
            host=self.address.url, subscription=self.key(), speech_recognition_language=self.model
        )
        config.set_profanity(sdk.ProfanityOption.Raw)  # Masked words would be scored as errors.
        # Left alone, the SDK paces the audio, and we would time that. Unpaced, its buffer must hold it all.
        config.set_property_by_name("SPEECH-AudioThrottleAsPercentageOfRealTime", "100000")
        config.set_property_by_name("SPEECH-MaxBufferSizeMs", str(4000 * (len(audio) // SAMPLE_RATE + 60)))
        config.set_property_by_name("SPEECH-StopRecognitionTimeoutInSeconds", "1")
        stream = sdk.audio.PushAudioInputStream(sdk.audio.AudioStreamFormat(SAMPLE_RATE, 16, 1))
        stream.write(to_pcm(audio).tobytes())
        stream.close()
        return sdk.SpeechRecognizer(config, sdk.audio.AudioConfig(stream=stream))

    async def _collect(self, sdk: Any, results: asyncio.Queue[Any]) -> list[Segment]:
        """Gathers segments until the end of the audio, which also arrives as a cancellation."""
        segments = []
        while (result := await results.get()).reason != sdk.ResultReason.Canceled:
            if result.text:
                start = result.offset / _TICKS_A_SECOND
                segments.append(Segment(result.text, start, start + result.duration / _TICKS_A_SECOND))
        ending = result.cancellation_details
        if ending.reason == sdk.CancellationReason.EndOfStream:
            return segments
        message = " ".join(ending.error_details.split())
        if status := _STATUS_OF.get(ending.code.name):
            raise self.refusal(status, message)
        raise TryAgain(f"the container at {self.address.host} failed: {message}", maybe_billed=bool(segments))
