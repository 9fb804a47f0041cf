"""`nemo:MODEL`: NVIDIA NeMo's CTC, transducer and attention (Canary) models."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.backends.base import Checkpoint, Runtime, Task, Traits
from earmark.backends.checkpoints import fetch
from earmark.backends.local import pytorch
from earmark.backends.local.nemo_buffered import Buffered, Merge, NemoDecoderKind, canary_prompt
from earmark.backends.local.toolkit import Toolkit, ToolkitOptions, long_enough, silence, timed
from earmark.backends.operations import TranscribeBuffered
from earmark.errors import InputError, StepFailed, SystemStopped
from earmark.transcript import SAMPLE_RATE, Seconds, Transcript, Word, bare_code

if TYPE_CHECKING:
    from earmark.audio.sound import Samples

# Canary's limit. Full attention needs memory by the square of the length.
_LONGEST_SECONDS = 40
_HUB_FAMILIES = ("parakeet", "canary", "nemotron")
# A transducer that takes a language writes it after each sentence, and that would be scored as a word.
_LANGUAGE_TAG = re.compile(r"\s*<[a-z]{2}-[A-Z]{2}>")


@dataclass(frozen=True)
class NemoOptions(ToolkitOptions):
    decoder_type: NemoDecoderKind | None = None
    """Which head of a hybrid model to use."""
    model_stride: int | None = None
    """How many feature frames make an output frame, for chunking a model that does not state it."""
    merge_algo: Merge | None = None


class NemoBackend(Toolkit[NemoOptions]):
    Options = NemoOptions
    example_model = "parakeet-tdt-0.6b-v3"
    requirements = ("earmark[nemo]",)
    positive = ("model_stride",)

    def unlisted(self, name: str) -> str:
        if not name or name.endswith(".nemo"):
            raise InputError(f"there is no file '{name}'. Give a .nemo file or a pretrained model's name.")
        return f"nvidia/{name}"

    @property
    def _in_catalogue(self) -> bool:
        """Whether NeMo downloads the model itself, from a fixed address at NVIDIA. Not all are on the hub."""
        is_bare = self.source == f"nvidia/{self.model}"
        return is_bare and not self.model.startswith(_HUB_FAMILIES) and not self.options.revision

    def traits(self) -> Traits:
        return Traits(_LONGEST_SECONDS, word_times=True)

    def assumes_english(self) -> bool:
        return "canary" in Path(self.model).name.lower()

    def prepare(self) -> Checkpoint:
        if self._in_catalogue:
            return Checkpoint(revision=f"catalogue/{self.model}")
        checkpoint = fetch(self.source, ["*.nemo"], self.options.revision)
        path = Path(str(checkpoint.path))
        named = path / f"{Path(self.source).name}.nemo"
        files = [path] if path.is_file() else [named] if named.exists() else list(path.glob("*.nemo"))
        if len(files) != 1:
            raise InputError(f"holds {len(files)} .nemo files. Give the path of one.", path)
        return Checkpoint(str(files[0]), checkpoint.revision)

    def load(self, checkpoint: Checkpoint) -> Runtime:
        device = self.options.device
        pytorch.start_torch(device)
        import torch
        from nemo.collections.asr.models import ASRModel

        restore = ASRModel.restore_from if checkpoint.path else ASRModel.from_pretrained
        self._asr = restore(checkpoint.path or self.model, map_location=torch.device(device)).eval()
        if (rate := self._asr.cfg.preprocessor.get("sample_rate", SAMPLE_RATE)) != SAMPLE_RATE:
            raise SystemStopped(
                f"the model hears {rate} Hz audio, and every system is given {SAMPLE_RATE} Hz."
            )
        self._decoder = self._choose_decoder()
        return Runtime(device, pytorch.precision_of(self._asr), ("nemo-toolkit", "torch"))

    def _choose_decoder(self) -> NemoDecoderKind:
        heads: dict[NemoDecoderKind, str] = {"aed": "transf_decoder", "rnnt": "joint", "ctc": "ctc_decoder"}
        decoders = [name for name, part in heads.items() if hasattr(self._asr, part)] or ["ctc"]
        chosen = self.options.decoder_type or decoders[0]
        if chosen not in decoders:
            raise SystemStopped(f"decoder_type={chosen} does not fit it. It has: {', '.join(decoders)}.")
        if chosen != decoders[0]:
            self._asr.change_decoding_strategy(decoder_type=chosen, verbose=False)
        return chosen

    def warm_up(self) -> None:
        self.transcribe(silence())

    def get_ready(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            if task.operation == TranscribeBuffered.name:
                self._buffered.reader(task.params["chunk_seconds"], task.params["buffer_seconds"])

    def transcribe(self, audio: Samples, language: str | None = None, word_times: bool = False) -> Transcript:
        settings = canary_prompt(language) if self._decoder == "aed" else self._prompt(language)
        # The first Canary's prompt has no slot for times.
        if word_times and getattr(self._asr, "prompt_format", None) != "canary":
            settings["timestamps"] = True
        (hypothesis,) = self._asr.transcribe([long_enough(audio)], batch_size=1, verbose=False, **settings)
        rows = hypothesis.timestamp["word"] if "timestamps" in settings and hypothesis.text.strip() else []
        words = [
            Word(word, round(float(row["start"]), 3), round(float(row["end"]), 3))
            for row in rows
            if (word := _LANGUAGE_TAG.sub("", row["word"]))
        ]
        text = _LANGUAGE_TAG.sub("", hypothesis.text).strip()
        return timed(text, words, bare_code(settings.get("target_lang")))

    def _prompt(self, language: str | None) -> dict[str, Any]:
        """Returns the setting that tells the model its language, if it takes one.

        Nemotron's multilingual transducers list their languages as locales, such as `de-DE`.
        """
        known = self._asr.cfg.get("model_defaults", {}).get("prompt_dictionary")
        if not (language and known):
            return {}
        exact = [name for name in known if name.lower() == language.lower().replace("_", "-")]
        names = exact or [name for name in known if bare_code(name) == bare_code(language)]
        if not names:
            raise StepFailed(f"the model has no language '{language}'. It has: {', '.join(known)}.")
        return {"target_lang": names[0]}

    @cached_property
    def _buffered(self) -> Buffered:
        return Buffered(self._asr, self._decoder, self.options.model_stride, self.options.merge_algo)

    def transcribe_buffered(
        self, audio: Samples, chunk_seconds: Seconds, buffer_seconds: Seconds, language: str | None = None
    ) -> Transcript:
        text = self._buffered.transcribe(long_enough(audio), chunk_seconds, buffer_seconds, language)
        return Transcript(text.strip())
