"""Turns the INPUT arguments of a command into clips."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from pathlib import Path

from msgspec.structs import replace

from earmark import text_files
from earmark.audio.suffixes import MEDIA_SUFFIXES
from earmark.config.reading import ReadingConfig
from earmark.datasets.channels import channel_fields, choose_channels
from earmark.datasets.columns import columns_of
from earmark.datasets.corpora import common_voice_table, librispeech_clips, read_kaldi
from earmark.datasets.dataset import (
    SET_FIELD,
    Dataset,
    NumberedRow,
    ReadOptions,
    SecondReading,
    Side,
    read_options,
    some,
    unpacked,
)
from earmark.datasets.folders import few, left_out, walk
from earmark.datasets.formats import LHOTSE_CUTS, SUFFIXES, read_file
from earmark.datasets.ids import MEDIA_SUFFIX, default_id, settle_ids
from earmark.datasets.input_file import InputFile
from earmark.datasets.manifests import read_manifest
from earmark.datasets.pairing import attach_references, check_alternatives
from earmark.datasets.parquet import other_splits, read_hub, read_parquet
from earmark.datasets.parts import as_recording
from earmark.datasets.row_fields import with_numbers
from earmark.datasets.signatures import row_keys
from earmark.datasets.tables import table_of
from earmark.datasets.transcripts.lhotse import read_recorded_cuts
from earmark.datasets.transcripts.rows import with_text_column
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Text, plain


def load_clips(
    inputs: Sequence[str | Path],
    *,
    reference: Path | None = None,
    alternatives: Path | None = None,
    reading: ReadingConfig | None = None,
    limit: int | None = None,
) -> Dataset:
    """Reads manifests and references, but opens no media."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    check_alternatives(reference, alternatives)
    reading = reading or ReadingConfig()
    # With --reference, the format and the column are that file's.
    options = ReadOptions(encoding=reading.encoding) if reference else read_options(reading, None, True)
    # A reference could pair wrongly, and channels be numbered wrongly, if only some of the clips were seen.
    loader = _Loader(inputs, options, limit, whole=reference is not None)
    if limit and reference is None and channel_fields(loader.found.clips):
        loader = _Loader(inputs, options, limit, whole=True)
    found = settle_ids(loader.found)
    if not found.clips:
        raise InputError(f"There are no recordings in {some(inputs) or 'the input'}.")
    found.notes += choose_channels(found.clips)
    clips, reference_notes = found.clips, loader.reference_notes
    second_readings = {
        clip.id: readings
        for clip, path in zip(clips, found.paths, strict=True)
        if (readings := loader.second_readings.get(path)) and reference is None
    }
    if loader.empty_texts:
        reference_notes.append(f"An empty reference says that nobody speaks: {some(loader.empty_texts)}.")
    if reference is None:
        reference_notes += _unused(loader.texts_beside)
    else:
        attached = attach_references(clips, reference, alternatives, reading)
        clips = attached.clips
        reference_notes += attached.notes
        second_readings |= attached.second_readings
    return Dataset(clips[:limit], reference_notes + found.notes, reference_notes, second_readings)


def _is_lhotse(file: InputFile) -> bool:
    """Whether the rows are cuts, or supervisions, which name their recording but no audio file."""
    if row_keys("recording_id", "start", "duration").fits(file):
        return not columns_of(tuple(file.first_object)).audio and not MEDIA_SUFFIX.search(
            str(file.first_object.get("id"))
        )
    return bool(LHOTSE_CUTS.fits(file))


def _unused(texts: list[Path]) -> list[str]:
    """Notes the texts beside recordings that were not used."""
    # Only in a folder is the text beside a recording its reference.
    if len(texts) == 1:
        return [f"{texts[0].name} is not used. To score against it, add --reference {texts[0]}"]
    names = some([text.name for text in texts])
    return [f"{names} are not used. To score against them, name their folder as the input."] if texts else []


def _distinct_ends(inputs: list[str]) -> list[str]:
    """The inputs' stems or, if two are alike, as much of the ends of their paths as tells them apart."""
    paths = [Path(os.path.abspath(name)) for name in inputs]  # noqa: PTH100 - resolve() would rename a link
    stems = [path.name if path.is_dir() else unpacked(path).stem for path in paths]
    depths = range(1, max((len(path.parts) for path in paths), default=0))
    ends = (["/".join(path.parts[-depth:]) for path in paths] for depth in depths)
    return next((names for names in (stems, *ends) if len(set(names)) == len(paths)), stems)


class _Loader:
    def __init__(
        self, inputs: Sequence[str | Path], options: ReadOptions, limit: int | None, whole: bool
    ) -> None:
        self._options = options
        self.found = Side()
        self.texts_beside: list[Path] = []
        self._limit = limit
        self._whole = whole
        self._media: set[Path] = set()
        self._parquet_ids: set[str] = set()
        self.empty_texts: list[str] = []
        self.second_readings: dict[Path, list[SecondReading]] = {}
        """Those of the text beside each recording."""
        self.reference_notes: list[str] = []
        sets = {}
        for name in dict.fromkeys(map(str, inputs)):
            first = len(self.found.clips)
            with text_files.reading(Path(name)):
                self._load(name)
            if Path(name).is_dir() or any(self.found.lines[first:]):
                sets[name] = range(first, len(self.found.clips))
        if len(inputs) > 1:
            self._mark_sets(sets)
        if self._media and any(self.found.lines) and any(Path(name).is_dir() for name in inputs):
            self._drop_listed_recordings()

    def _mark_sets(self, sets: dict[str, range]) -> None:
        """Gives each clip the name of the manifest or folder that it came from, unless it has its own."""
        clips = self.found.clips
        for name, indices in zip(_distinct_ends(list(sets)), sets.values(), strict=True):
            for index in indices:
                clips[index] = replace(clips[index], metadata={SET_FIELD: name} | clips[index].metadata)

    def _load(self, name: str) -> None:
        path = Path(name)
        suffix = unpacked(path).suffix.lower()
        if name.startswith("hf:/"):
            # A Path has lost one of the two slashes.
            for part in read_hub(re.sub("^hf:/+", "hf://", name), self._parquet_rows, self._parquet_ids):
                self._take(part)
        elif "://" in name:
            raise InputError("is an address. Download it and name the file.", name)
        elif path.is_dir():
            self._load_folder(path)
        elif path.name == "wav.scp":
            self._take(read_kaldi(path.parent))
        elif suffix == ".parquet":
            self._take(read_parquet(path, self._parquet_rows, self._parquet_ids))
        elif suffix in (".jsonl", ".json", ".ndjson"):
            self._load_json(InputFile(path, self._options))
        elif suffix in (".csv", ".tsv", ".xlsx"):
            self._load_table(path)
        elif suffix in SUFFIXES:
            raise InputError("is a transcript, not a recording. Give it with --reference.", path)
        else:
            self._add_media(path, Clip(default_id(path.name)))
            beside = (
                path.with_name(name + end) for name in (path.stem, path.name) for end in (".txt", ".TXT")
            )
            self.texts_beside += islice(filter(Path.is_file, beside), 1)

    @property
    def _room(self) -> int | None:
        """How many more clips are worth reading."""
        return None if self._whole or self._limit is None else max(0, self._limit - len(self.found.clips))

    @property
    def _parquet_rows(self) -> int | None:
        """How many more rows of Parquet to read."""
        # Each row costs a file, so a reference does not lift the limit. One more shows that more exist.
        return self._limit + 1 if self._whole and self._limit else self._room

    def _wanted(self, rows: Iterator[NumberedRow], file: InputFile) -> Iterator[NumberedRow]:
        return islice(with_text_column(rows, file.path, self._options), self._room)

    def _take(self, part: Side) -> None:
        self.found.clips += part.clips
        self.found.paths += part.paths
        self.found.lines += part.lines
        self.found.notes += part.notes

    def _add_media(self, path: Path, clip: Clip) -> None:
        place = path.parent.resolve() / path.name
        if place not in self._media:
            self._media.add(place)
            self.found.add(replace(clip, audio=str(path.absolute())), path, 0)

    def _load_json(self, file: InputFile) -> None:
        if _is_lhotse(file):
            self._take(read_recorded_cuts(islice(file.json_objects(), self._room), file.path))
        else:
            self._take(read_manifest(self._wanted(file.json_rows(), file), file.path))
        self.found.notes += file.notes

    def _load_table(self, path: Path) -> None:
        file = InputFile(path, self._options)
        table = table_of(file)
        rows = list(self._wanted(table.rows, file))
        self.found.notes += file.notes
        is_common_voice = bool(rows) and "client_id" in rows[0][1] and (path.parent / "clips").is_dir()
        part = with_numbers(
            read_manifest(rows, path, path.parent / "clips" if is_common_voice else None), table.separator
        )
        # A spreadsheet cannot tell silence from a cell that nobody has filled in yet.
        if blank := [clip.id for clip in part.clips if clip.reference == ""]:
            part.clips = [clip if clip.reference else replace(clip, reference=None) for clip in part.clips]
            self.reference_notes.append(
                f"{path.name}: an empty text cell is taken as no reference: {some(blank)}."
            )
        self._take(part)

    def _load_folder(self, root: Path) -> None:
        notes: list[str] = []
        on_references: list[str] = []
        strays: list[Path] = []
        unwanted: set[Path] | None = None
        for folder, folders, files in walk(root, with_exports=False):
            if self._room == 0:
                break
            if (folder / "wav.scp").is_file():
                self._take(read_kaldi(folder))
                folders.clear()
            elif table := common_voice_table(folder):
                notes.append(f"{folder.name} is read as Common Voice, from {table.name}.")
                self._load_table(table)
                folders.clear()
            else:
                if unwanted is None and any(file.suffix == ".parquet" for file in files):
                    unwanted = other_splits(root)
                    self.found.notes += left_out(sorted(unwanted), root, "as not of the test split")
                strays += self._load_files(
                    [file for file in files if file not in (unwanted or ())], on_references
                )
        self.reference_notes += few(on_references)
        self.found.notes += few(notes) + left_out(strays, root, "as neither recordings nor their .txt")

    def _drop_listed_recordings(self) -> None:
        """Drops each file that a Kaldi folder also lists, so that it is heard once."""
        found = self.found
        rows = list(zip(found.clips, found.paths, found.lines, strict=True))
        listed = {os.path.normpath(str(clip.audio)) for clip, _, line in rows if line}
        kept = [line or os.path.normpath(str(clip.audio)) not in listed for clip, _, line in rows]
        found.clips, found.paths, found.lines = (
            list(compress(found.clips, kept)),
            list(compress(found.paths, kept)),
            list(compress(found.lines, kept)),
        )

    def _load_files(self, files: list[Path], notes: list[str]) -> Iterator[Path]:
        """Loads one folder's recordings and references, and yields the files that it has no use for."""
        texts = {default_id(file.name).casefold(): file for file in files if file.suffix.lower() == ".txt"}
        chapters = [file for file in files if file.name.endswith(".trans.txt")]
        listed = {name: clip for file in chapters for name, clip in librispeech_clips(file).items()}
        notes += [f"{file.name} gives the references of the recordings beside it." for file in chapters]
        used = set(chapters)
        for file in files:
            if self._room == 0:
                return
            if file.suffix.lower() == ".parquet":
                self._take(read_parquet(file, self._parquet_rows, self._parquet_ids))
            elif file.suffix.lower() in MEDIA_SUFFIXES:
                name = default_id(file.name)
                clip = listed.get(name, Clip(name))
                if beside := texts.get(name.casefold()) or texts.get(file.name.casefold()):
                    notes.append(f"{beside.name} is taken as the reference of {file.name}.")
                    text, self.second_readings[file] = _sidecar(beside, self._options, notes)
                    clip = replace(clip, reference=text)
                    used.add(beside)
                    if clip.reference == "":
                        self.empty_texts.append(beside.name)
                self._add_media(file, clip)
            else:
                continue
            used.add(file)
        yield from (file for file in files if file not in used)


def _sidecar(path: Path, options: ReadOptions, notes: list[str]) -> tuple[Text | None, list[SecondReading]]:
    """The reference beside a recording, and its second readings. All of it is that recording's."""
    found = as_recording(read_file(path, options._replace(one_recording=True)))
    notes += found.notes
    text = found.texts[0] if len(found.clips) == 1 else "\n".join(map(plain, found.texts))
    return text, found.second_readings.get(path, [])
