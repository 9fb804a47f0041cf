"""Which reader takes which transcript file, and folders of such files."""

from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from earmark.datasets.dataset import Role, Transcripts
from earmark.datasets.folders import few, left_out, walk
from earmark.datasets.ids import settle_ids
from earmark.errors import InputError
from earmark.journal import is_run_folder
from earmark.text_files import reading

# Suffix to `module:function`, imported when first met. Of two files with one stem, the earlier kind is read.
READERS = {
    ".txt": "plain_text:read_text_file",
    ".docx": "docx:read_docx",
    ".nlp": "rev_nlp:read_nlp",
    ".trn": "nist:read_trn",
    ".stm": "nist:read_stm",
    ".json": "row_files:read_json",
    ".jsonl": "row_files:read_json",
    ".ndjson": "row_files:read_json",
    ".vtt": "captions:read_captions",
    ".srt": "captions:read_captions",
    ".ass": "captions:read_styled_subtitles",
    ".ssa": "captions:read_styled_subtitles",
    ".ttml": "captions:read_styled_subtitles",
    ".sbv": "plain_text:read_text_file",
    ".ctm": "nist:read_ctm",
    ".tsv": "row_files:read_table",
    ".csv": "row_files:read_table",
    ".ref": "plain_text:read_text_file",
    ".hyp": "plain_text:read_text_file",
    ".lab": "plain_text:read_text_file",
}

_NOT_READ = frozenset(".doc .htm .html .odt .pages .parquet .pdf .rtf .textgrid .xls .xlsx .xml .zip".split())
_PAPERWORK = frozenset("readme license licence copying changelog".split())


def read_transcripts(path: Path, role: Role) -> Transcripts:
    with reading(path):
        if not path.is_dir():
            return read_file(path, role)
        if is_run_folder(path):
            return read_file(path / "clips.jsonl", role)
        if (path / "text").is_file():
            from earmark.datasets.corpora import read_kaldi_text

            return read_kaldi_text(path)
        return _read_folder(path, role)


def read_file(path: Path, role: Role) -> Transcripts:
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(f"Earmark does not read transcripts from {suffix}. Save it as .txt or .csv.", path)
    return reader_of(suffix)(path, role)


def reader_of(suffix: str) -> Callable[[Path, Role], Transcripts]:
    module, _, name = READERS.get(suffix, READERS[".txt"]).partition(":")
    reader: Callable[[Path, Role], Transcripts] = getattr(
        import_module(f"{__package__}.transcripts.{module}"), name
    )
    return reader


def _read_folder(root: Path, role: Role) -> Transcripts:
    by_stem, strays = defaultdict(list), []
    for _, _, files in walk(root):
        for file in files:
            is_sidecar = file.name.endswith((".norm.json", ".wer_tag.json"))
            if file.suffix.lower() in READERS and file.stem.lower() not in _PAPERWORK and not is_sidecar:
                by_stem[file.with_suffix("")].append(file)
            else:
                strays.append(file)
    found, seconds, notes = Transcripts(root), [], []
    read = {}
    for files in by_stem.values():
        file, *others = sorted(files, key=lambda file: list(READERS).index(file.suffix.lower()))
        seconds += others
        try:
            own = read_file(file, role)
            if own.paired_by == "position" or own.systems:
                raise InputError("has no ids, or several systems. Name the file itself.", file)
        except InputError as error:
            found.unread[file] = error
        else:
            read[file] = own
    # Among one text for each recording, a text whose lines start with codes is no list of ids.
    are_whole = 2 * sum(own.is_whole_file(0) for own in read.values()) > len(read)
    for file, listed in read.items():
        own = listed.as_one_recording() if are_whole else listed
        for clip, line in zip(own.clips, own.lines, strict=True):
            found.add(clip, file, line)
        found.stretches += own.stretches
        found.labelled |= own.labelled
        notes += own.notes
    if not found.clips:
        raise next(iter(found.unread.values()), InputError("holds no transcripts.", root))
    if len({stretch.path for stretch in found.stretches}) < len(set(found.paths)):
        found.stretches = []
    found.notes = few(notes) + left_out(strays, root, "as not transcripts")
    found.notes += left_out(seconds, root, "since a file of the same name is read")
    return settle_ids(found)
