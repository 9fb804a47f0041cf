"""How clips get their ids, and how one side's clips are found on the other."""

import os
import re
from collections import Counter, defaultdict
from pathlib import PurePath
from unicodedata import normalize

from msgspec.structs import replace

from earmark.datasets.dataset import Transcripts, some
from earmark.records import Clip
from earmark.transcript import Seconds

MEDIA_SUFFIX = re.compile(r"\.(?i:aac|aiff?|avi|flac|m4a|mkv|mov|mp3|mp4|ogg|opus|sph|wav|webm|wma)$")
# What is left of `talk.en.vtt` or `talk.wav.json` once the format's suffix is gone.
_INNER_SUFFIX = re.compile(rf"\.[a-z]{{2}}(?:-\w+)?$|{MEDIA_SUFFIX.pattern}")


def default_id(audio: str, offset: Seconds = 0.0) -> str:
    """The file's stem plus any offset, as in `talk@12.5`."""
    name = audio.rpartition(os.sep)[2]
    return normalize("NFC", name.rpartition(".")[0] or name) + _at(offset)


def settle_ids(found: Transcripts) -> Transcripts:
    """Lengthens ids that were made from equal stems (`a/intro`, `b/intro`), and refuses other duplicates."""
    if len({clip.id for clip in found.clips}) == len(found.clips):
        return found
    counts = Counter(clip.id for clip in found.clips)
    groups = defaultdict(list)
    for index, clip in enumerate(found.clips):
        if counts[clip.id] > 1:
            groups[clip.id].append(index)
    for group in groups.values():
        if all(_is_named_by_place(found, index) for index in group):
            _lengthen(found, group)
    first: dict[str, int] = {}
    for index, clip in enumerate(found.clips):
        if first.setdefault(clip.id, index) != index:
            raise found.error(_duplicate(found, first[clip.id], index), index)
    return found


def locate(found: Transcripts, known: Transcripts) -> list[int | None]:
    """For each clip of `found`, the index of the clip of `known` that it belongs to."""
    exact = {clip.id: index for index, clip in enumerate(known.clips)}
    targets = [exact.get(clip.id) for clip in found.clips]
    if None not in targets:
        return targets
    by_name = defaultdict(set)
    for index, clip in enumerate(known.clips):
        for name in (clip.id, MEDIA_SUFFIX.sub("", clip.id), _bare(clip.id), *_tails(known, index)):
            by_name[name.casefold()].add(index)
    taken = {target: index for index, target in enumerate(targets) if target is not None}
    claims = [
        (*claim, index)
        for index, target in enumerate(targets)
        if target is None and (claim := _claim(found, index, known, by_name))
    ]
    for _, target, index in sorted(claims, reverse=True):
        if taken.setdefault(target, index) == index:
            targets[index] = target
        elif not found.is_whole_file(index):
            raise found.error(_duplicate(found, taken[target], index), index)
    return targets


def within_folders(found: Transcripts, known: Transcripts, targets: list[int | None]) -> list[int | None]:
    """Where two trees have the same subfolders, `s2/a.txt` does not answer `s1/a.txt`."""
    same = {
        index: ours.name == theirs.name
        for index, target in enumerate(targets if found.lines[:1] == known.lines[:1] == [0] else ())
        if target is not None and found.is_whole_file(index) and known.is_whole_file(target)
        if (ours := found.paths[index].parent) != found.source and found.paths[index] != found.source
        if (theirs := known.paths[target].parent) != known.source and known.paths[target] != known.source
    }
    if not same or 2 * sum(same.values()) < len(same):
        return targets
    return [target if same.get(index, True) else None for index, target in enumerate(targets)]


def _claim(
    found: Transcripts, index: int, known: Transcripts, by_name: dict[str, set[int]]
) -> tuple[int, int] | None:
    """How long a name this clip shares with one of `known`, and which one. The longest name decides."""
    own = found.clips[index].id.casefold()
    names = [*reversed(_tails(found, index)), own, _INNER_SUFFIX.sub("", own), _bare(own)]
    for name in map(str.casefold, names):
        targets = sorted(by_name.get(name, ()))
        if not own.startswith(name) and name != _bare(own) and not _is_named_by_place(found, index):
            # Two ids that people gave differ, even if they name one audio file.
            targets = [target for target in targets if _is_named_by_place(known, target)]
        if len(targets) > 1:
            choices = some([known.clips[target].id for target in targets])
            raise found.error(f"'{name}' could belong to any of {choices}. Give it one of those ids.", index)
        if targets:
            return len(name), targets[0]
    return None


def _bare(name: str) -> str:
    """`audio/a.wav` is the clip `a`, and a spreadsheet makes `7` of `007`."""
    stem = default_id(name.replace("\\", os.sep)) if MEDIA_SUFFIX.search(name) else name
    return stem.lstrip("0") or "0" if stem.isdigit() else stem


def _lengthen(found: Transcripts, group: list[int]) -> None:
    tails = [_tails(found, index) for index in group]
    options = [[names[min(depth, len(names) - 1)] for names in tails] for depth in range(len(tails[0]))]
    options += zip(*(_tails(found, index, suffix=True) for index in group), strict=False)  # type: ignore[arg-type]
    for names in options:
        if len(set(names)) == len(group):
            for index, name in zip(group, names, strict=True):
                found.clips[index] = replace(found.clips[index], id=name)
            return


def _tails(found: Transcripts, index: int, suffix: bool = False) -> list[str]:
    """Ever longer ends of the path of the clip's file: `intro`, `a/intro`, `talks/a/intro`."""
    clip = found.clips[index]
    place = clip.audio or (found.paths[index].absolute() if found.is_whole_file(index) else None)
    if not place:
        return []
    path = PurePath(normalize("NFC", os.path.normpath(place)))
    parts = [*path.parts[1:-1], (path.name if suffix else path.stem) + _at(clip.offset)]
    return ["/".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]


def _is_named_by_place(found: Transcripts, index: int) -> bool:
    return found.clips[index].id in _tails(found, index) + _tails(found, index, suffix=True)


def _duplicate(found: Transcripts, first: int, second: int) -> str:
    clip: Clip = found.clips[second]
    where = ""
    if found.paths:
        same_file = found.paths[first] == found.paths[second] and found.lines[first]
        where = f", first on line {found.lines[first]}" if same_file else f", first in {found.paths[first]}"
    return f"duplicate id '{clip.id}'{where}. Remove one, or give each its own id."


def _at(offset: Seconds) -> str:
    return f"@{offset:.3f}".rstrip("0").rstrip(".") if offset else ""
