"""How clips get their ids, and how one side's clips are found on the other."""

import os
import re
from collections import Counter, defaultdict
from pathlib import PurePath
from unicodedata import normalize

from msgspec.structs import replace

from earmark.datasets.dataset import Side, some, unpacked
from earmark.records import Clip
from earmark.transcript import Seconds

MEDIA_SUFFIX = re.compile(r"\.(?i:aac|aiff?|avi|flac|m4a|mkv|mov|mp3|mp4|ogg|opus|sph|wav|webm|wma)$")
# What is left of `talk.en.vtt`, `talk.wav.json` or Zoom's `talk.transcript.vtt` without its last suffix.
_INNER_SUFFIX = re.compile(rf"\.[a-z]{{2}}(?:-\w+)?$|\.transcript$|{MEDIA_SUFFIX.pattern}")


def default_id(audio: str, offset: Seconds = 0.0) -> str:
    """The file's stem plus any offset, as in `talk@12.5`."""
    name = audio.replace(os.sep, "/").rpartition("/")[2]  # Windows has both separators.
    return normalize("NFC", name.rpartition(".")[0] or name) + _at(offset)


def settle_ids(texts: Side) -> Side:
    """Lengthens ids that were made from equal stems (`a/intro`, `b/intro`), and refuses other duplicates."""
    if len({clip.id for clip in texts.clips}) == len(texts.clips):
        return texts
    counts = Counter(clip.id for clip in texts.clips)
    groups = defaultdict(list)
    for index, clip in enumerate(texts.clips):
        if counts[clip.id] > 1:
            groups[clip.id].append(index)
    for group in groups.values():
        if all(_is_named_by_place(texts, index) for index in group):
            _lengthen(texts, group)
    first: dict[str, int] = {}
    for index, clip in enumerate(texts.clips):
        if first.setdefault(clip.id, index) != index:
            raise texts.error(_duplicate(texts, first[clip.id], index), index)
    return texts


def locate(texts: Side, among: Side) -> list[int | None]:
    """For each clip of `texts`, the index of the clip that it belongs to `among` the others."""
    exact = {clip.id: index for index, clip in enumerate(among.clips)}
    targets = [exact.get(clip.id) for clip in texts.clips]
    if None not in targets:
        return targets
    by_name = defaultdict(set)
    for index, clip in enumerate(among.clips):
        for name in (clip.id, MEDIA_SUFFIX.sub("", clip.id), _bare(clip.id), *_tails(among, index)):
            by_name[name.casefold()].add(index)
    taken = {target: index for index, target in enumerate(targets) if target is not None}
    claims = [
        (*claim, index)
        for index, target in enumerate(targets)
        if target is None and (claim := _claim(texts, index, among, by_name))
    ]
    for _, target, index in sorted(claims, reverse=True):
        if taken.setdefault(target, index) == index:
            targets[index] = target
        elif not texts.is_whole_file(index):
            raise texts.error(_duplicate(texts, taken[target], index), index)
    return targets


def within_folders(texts: Side, among: Side, targets: list[int | None]) -> list[int | None]:
    """Unpairs `s2/a.txt` from `s1/a.txt`, where two trees have the same subfolders."""
    same = {
        index: folder.name == target_folder.name
        for index, target in enumerate(targets if texts.lines[:1] == among.lines[:1] == [0] else ())
        if target is not None and texts.is_whole_file(index) and among.is_whole_file(target)
        if (folder := texts.paths[index].parent) != texts.source and texts.paths[index] != texts.source
        if (target_folder := among.paths[target].parent) != among.source
        and among.paths[target] != among.source
    }
    if not same or 2 * sum(same.values()) < len(same):
        return targets
    return [target if same.get(index, True) else None for index, target in enumerate(targets)]


def _claim(texts: Side, index: int, among: Side, by_name: dict[str, set[int]]) -> tuple[int, int] | None:
    """How long a name this clip shares with one of `among`, and which one. The longest name decides."""
    own = texts.clips[index].id.casefold()
    names = [*reversed(_tails(texts, index)), own, _INNER_SUFFIX.sub("", own), _bare(own)]
    for name in map(str.casefold, names):
        targets = sorted(by_name.get(name, ()))
        if not own.startswith(name) and name != _bare(own) and not _is_named_by_place(texts, index):
            # Two ids that people gave differ, even if they name one audio file.
            targets = [target for target in targets if _is_named_by_place(among, target)]
        if len(targets) > 1:
            choices = some([among.clips[target].id for target in targets])
            raise texts.error(f"'{name}' could belong to any of {choices}. Give it one of those ids.", index)
        if targets:
            return len(name), targets[0]
    return None


def _bare(name: str) -> str:
    """The id less its folder, suffix and leading zeros: `a` for `audio/a.wav`, and `7` for `007`."""
    stem = default_id(name.replace("\\", os.sep)) if MEDIA_SUFFIX.search(name) else name
    return stem.lstrip("0") or "0" if stem.isdigit() else stem


def _lengthen(texts: Side, group: list[int]) -> None:
    tails = [_tails(texts, index) for index in group]
    options = [[names[min(depth, len(names) - 1)] for names in tails] for depth in range(len(tails[0]))]
    options += zip(*(_tails(texts, index, suffix=True) for index in group), strict=False)  # type: ignore[arg-type]
    for names in options:
        if len(set(names)) == len(group):
            for index, name in zip(group, names, strict=True):
                texts.clips[index] = replace(texts.clips[index], id=name)
            return


def _tails(texts: Side, index: int, suffix: bool = False) -> list[str]:
    """Ever longer ends of the path of the clip's file: `intro`, `a/intro`, `talks/a/intro`."""
    clip = texts.clips[index]
    place = clip.audio or (unpacked(texts.paths[index]).absolute() if texts.is_whole_file(index) else None)
    if not place:
        return []
    path = PurePath(normalize("NFC", os.path.normpath(place)))
    parts = [*path.parts[1:-1], (path.name if suffix else path.stem) + _at(clip.offset)]
    return ["/".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]


def _is_named_by_place(texts: Side, index: int) -> bool:
    return texts.clips[index].id in _tails(texts, index) + _tails(texts, index, suffix=True)


def _duplicate(texts: Side, first: int, second: int) -> str:
    clip: Clip = texts.clips[second]
    where = ""
    if texts.paths:
        same_file = texts.paths[first] == texts.paths[second] and texts.lines[first]
        where = f", first on line {texts.lines[first]}" if same_file else f", first in {texts.paths[first]}"
    return f"duplicate id '{clip.id}'{where}. Remove one, or give each its own id."


def _at(offset: Seconds) -> str:
    return f"@{offset:.3f}".rstrip("0").rstrip(".") if offset else ""
