"""Which reader takes which transcript file, and folders of such files."""

from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

from earmark.datasets.columns import columns_of
from earmark.datasets.dataset import ReadOptions, Side, unpacked
from earmark.datasets.folders import few, left_out, walk
from earmark.datasets.ids import settle_ids
from earmark.datasets.input_file import InputFile
from earmark.datasets.parts import as_recording
from earmark.datasets.signatures import Signature, each_line, keys, row_keys, starts, xml_root
from earmark.datasets.time_units import drop_times_of_unknown_unit
from earmark.datasets.transcripts.line_ids import is_table, is_trn
from earmark.datasets.transcripts.vendors import signatures as vendors
from earmark.datasets.unknown_marks import weigh_marks
from earmark.datasets.unread_words import refuse_printed_values, refuse_unknown_markup, refuse_unread_words
from earmark.errors import InputError, did_you_mean
from earmark.journal import is_run_folder
from earmark.text_files import reading


class Format(NamedTuple):
    """A format of transcript: its name, its reader, and how its files are known."""

    name: str
    """What `--reference-format` and `--hypothesis-format` call it."""
    reader: str
    """`module:function` in `transcripts/`, imported when first needed."""
    suffixes: str = ""
    signature: Signature | None = None

    def read(self, file: InputFile) -> Side:
        module, _, function = self.reader.partition(":")
        reader = getattr(import_module(f"{__package__}.transcripts.{module}"), function)
        return cast(Side, reader(file))


LHOTSE_CUTS = row_keys("supervisions", "duration") | row_keys("tracks.cut")
_LABEL_STUDIO = (
    row_keys("data", "annotations") | row_keys("data", "predictions") | row_keys("annotation_id", "annotator")
)


def _is_seglst(file: InputFile) -> bool:
    """Whether the rows have a session and `words`, and no column that a manifest would have."""
    if not row_keys("session_id", "words").fits(file):
        return False
    # In CHiME's files, `ref` names a microphone array.
    is_chime = row_keys("speaker", "start_time").fits(file)
    return not columns_of(tuple(key for key in file.first_object if key != "ref" or not is_chime)).has_content


# The first signature that fits decides. Of two files with one stem in a folder, the earlier suffix is read.
FORMATS = (
    Format("text", "plain_text:read_text_file", ".txt"),
    Format("docx", "docx:read_docx", ".docx"),
    # First of the signatures, since its files need not be valid text.
    Format("whisper-cpp", "vendors.whisper_cpp:read_json", "", vendors.WHISPER_CPP),
    Format("nlp", "rev_nlp:read_nlp", ".nlp", starts(r"token\|speaker\|")),
    Format("trn", "nist:read_trn", ".trn", Signature(is_trn)),
    Format("stm", "nist:read_stm", ".stm", each_line(r"\S+ +\w{1,2} +\S+ +\d+\.\d+ +\d+\.\d+(?: |$)")),
    # JSON that is known by its keys.
    Format("seglst", "seglst:read_seglst", "", Signature(_is_seglst)),
    Format("lhotse", "lhotse:read_cut_texts", "", LHOTSE_CUTS),
    Format("label-studio", "label_studio:read_label_studio", "", _LABEL_STUDIO),
    Format("service-error", "vendors.failures:read", "", vendors.FAILURE),
    Format(
        "deepgram", "vendors.deepgram:read", "", keys("results.channels") | keys("result.results.channels")
    ),
    Format("amazon", "vendors.amazon:read", "", keys("results.transcripts")),
    Format("assemblyai", "vendors.assemblyai:read", "", vendors.ASSEMBLYAI),
    Format("assemblyai-utterances", "vendors.assemblyai:read_utterances", "", vendors.ASSEMBLYAI_UTTERANCES),
    Format("azure", "vendors.azure:read_fast", "", keys("combinedPhrases")),
    Format("azure-batch", "vendors.azure:read_batch", "", keys("combinedRecognizedPhrases")),
    Format("azure-short", "vendors.azure:read_short", "", vendors.AZURE_SHORT),
    Format("rev", "vendors.rev:read", "", keys("monologues")),
    Format("speechmatics", "vendors.speechmatics:read", "", vendors.SPEECHMATICS),
    Format("gladia", "vendors.gladia:read", "", vendors.GLADIA),
    Format("ibm", "vendors.ibm:read", "", keys("results.final", "results.alternatives.transcript")),
    Format("vosk", "vendors.vosk:read", "", vendors.VOSK),
    Format("google", "vendors.google:read", "", vendors.GOOGLE),
    Format("whisper", "vendors.whisper:read", "", vendors.WHISPER),
    # Any other JSON must be rows with the usual names.
    Format("json", "row_files:read_json", ".json .jsonl .ndjson", Signature(lambda file: file.is_json)),
    Format("whisper-cpp-text", "vendors.whisper_cpp:read_text", "", vendors.WHISPER_CPP_TEXT),
    Format(
        "textgrid", "textgrid:read_textgrid", ".textgrid", starts(r'File type = "ooTextFile.*\n.*"TextGrid"')
    ),
    Format("elan", "elan:read_elan", ".eaf", xml_root("ANNOTATION_DOCUMENT")),
    Format("chat", "chat:read_chat", ".cha", starts(r"(?:@\w[\w ]*:.*\n)*@(?:UTF8|Begin)\n")),
    Format("vtt", "captions:read_captions", ".vtt", starts("WEBVTT")),
    Format("srt", "captions:read_captions", ".srt", starts(r"\d+\n.*-->")),
    Format("sbv", "captions:read_captions", ".sbv", starts(r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\n")),
    Format("ass", "captions:read_styled_subtitles", ".ass .ssa", starts(r"\[Script Info\]")),
    Format("ttml", "ttml:read_ttml", ".ttml .dfxp .itt", xml_root("tt")),
    Format("ctm", "nist:read_ctm", ".ctm", each_line(r"\S+ +\w{1,2} +\d+\.\d+ +\d+\.\d+ +\S+(?: +[\d.]+)?$")),
    Format("coraal", "coraal:read_coraal", "", starts(r"(?:.*\n){0,5}Line\tSpkr\tStTime\tContent\tEnTime\b")),
    Format("table", "row_files:read_table", ".tsv .csv .xlsx", Signature(is_table)),
    Format(
        "rttm",
        "rttm:read_rttm",
        ".rttm",
        each_line(r"(?:SPEAKER|SPKR-INFO)\s+\S+\s+\w{1,2}\s+(?:[\d.]+\s+[\d.]+\s|<NA>)"),
    ),
)

# What the user can say that a plain text is.
TEXT_LAYOUTS = (
    Format("prose", "plain_text:read_prose"),
    Format("lines", "plain_text:read_utterance_lines"),
    Format("kaldi", "plain_text:read_kaldi_lines"),
    Format("meeting", "plain_text:read_turns"),
    Format("untitled", "plain_text:read_turns"),
    Format("youtube", "plain_text:read_turns"),
    Format("untimed", "plain_text:read_text_file"),
    Format("marked", "plain_text:read_text_file"),
)

_OPEN_SUFFIXES = ".txt .json .jsonl .ndjson .xml .ref .hyp .lab".split()
"""Many formats use these, so a signature decides."""
SUFFIXES = list(dict.fromkeys([*(s for each in FORMATS for s in each.suffixes.split()), *_OPEN_SUFFIXES]))
SUFFIXES.sort(key=".rttm".__eq__)  # It has no words, so any other file of its name comes first.
_BY_SUFFIX = {s: each for each in FORMATS for s in each.suffixes.split() if s not in _OPEN_SUFFIXES}

_WITH_UNSTATED_UNITS = ("json", "table", "whisper", "seglst")
_WITH_FREE_TEXT = "text meeting untitled youtube docx srt vtt sbv ass ttml json table whisper".split()
_NOT_READ = frozenset(".doc .htm .html .odt .pages .parquet .pdf .rtf .xls .zip".split())
_PAPERWORK = frozenset("readme license licence copying changelog".split())


def read_transcripts(path: Path, options: ReadOptions) -> Side:
    """Reads a file, a folder of files, a Kaldi data folder or a run folder."""
    with reading(path):
        if not path.is_dir():
            return read_file(path, options)
        if is_run_folder(path):
            return read_file(path / "clips.jsonl", options)
        if (path / "text").is_file():
            from earmark.datasets.corpora import read_kaldi_text

            return read_kaldi_text(path)
        return _read_folder(path, options)


def read_file(path: Path, options: ReadOptions) -> Side:
    """Reads one file with the reader of its format."""
    file = InputFile(path, options)
    kind = format_of(file)
    found = kind.read(file)
    refuse_unread_words(file, found)
    if kind.name in _WITH_FREE_TEXT:
        weigh_marks(found, file)
    if kind.name in _WITH_UNSTATED_UNITS:
        drop_times_of_unknown_unit(found)
    if kind.name in ("json", "table", "text") and not options.format:
        refuse_printed_values(file, found, kind.name)
    found.notes += file.notes
    return found


def format_of(file: InputFile) -> Format:
    """The format that the file's suffix names, else the one that the user names, else by its signature.

    A side may have files of several formats, so a layout of plain text does not apply to a `.json`.
    """
    named = _named_format(file.options)
    if by_suffix := _BY_SUFFIX.get(file.suffix):
        return by_suffix
    if file.suffix in _NOT_READ:
        problem = f"Earmark does not read transcripts from {file.suffix}. Save it as .txt or .csv."
        raise InputError(problem, file.path)
    is_json_or_xml = file.suffix in (".json", ".jsonl", ".ndjson", ".xml")
    # These say how to take a doubt, whichever reader has it.
    if (
        named
        and named.name not in ("text", "marked", "untimed")
        and not (named in TEXT_LAYOUTS and is_json_or_xml)
    ):
        return named
    for each in FORMATS:
        if each.signature and each.signature.fits(file):
            return each
    refuse_unknown_markup(file)
    return FORMATS[0]


def _named_format(options: ReadOptions) -> Format | None:
    if not options.format:
        return None
    formats = {each.name: each for each in (*TEXT_LAYOUTS, *FORMATS)}
    if options.format not in formats:
        advice = did_you_mean(options.format, formats)
        raise InputError(f"{options.flag('format')}: there is no format '{options.format}'. {advice}")
    return formats[options.format]


def may_be_transcript(file: Path) -> bool:
    """Whether a file that is met in a folder is named like a transcript."""
    name = unpacked(file)
    is_paperwork = name.stem.lower() in _PAPERWORK or name.name.endswith((".norm.json", ".wer_tag.json"))
    return name.suffix.lower() in SUFFIXES and not is_paperwork


def _read_folder(root: Path, options: ReadOptions) -> Side:
    by_stem, strays = defaultdict(list), []
    for _, _, files in walk(root):
        for file in files:
            if may_be_transcript(file):
                by_stem[unpacked(file).with_suffix("")].append(file)
            else:
                strays.append(file)
    found, seconds, notes = Side(root), [], []
    for files in by_stem.values():
        file, *others = sorted(files, key=lambda file: SUFFIXES.index(unpacked(file).suffix.lower()))
        seconds += others
        try:
            own = as_recording(read_file(file, options._replace(one_recording=True)))
            if own.paired_by == "position" or own.systems:
                raise InputError("has no ids, or several systems. Name the file itself.", file)
        except InputError as error:
            found.unread[file] = error
            continue
        for clip, line in zip(own.clips, own.lines, strict=True):
            found.add(clip, file, line)
        found.stretches += own.stretches
        found.second_readings |= own.second_readings
        notes += own.notes
    if not found.clips:
        raise next(iter(found.unread.values()), InputError("holds no transcripts.", root))
    if len({stretch.path for stretch in found.stretches}) < len(set(found.paths)):
        found.stretches = []
    found.notes = few(notes) + left_out(strays, root, "as not transcripts")
    found.notes += left_out(seconds, root, "since a file of the same name is read")
    return settle_ids(found)
