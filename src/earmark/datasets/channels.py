"""Rows that are each of one channel of a recording, such as one side of a call."""

from collections import defaultdict

from msgspec.structs import replace

from earmark.records import Clip

_SIDES = {"a": 0, "l": 0, "left": 0, "b": 1, "r": 1, "right": 1}


def channel_fields(clips: list[Clip]) -> list[str]:
    fields = {name for clip in clips for name in clip.metadata}
    return sorted(name for name in fields if name.strip().lower() in ("channel", "channel_selector"))


def choose_channels(clips: list[Clip]) -> list[str]:
    """Sets each clip's `channel`, where a field plainly names one. Returns a note for each such field."""
    notes = []
    for field in channel_fields(clips):
        named = {
            at: str(clip.metadata[field]).strip().lower().removesuffix(".0")
            for at, clip in enumerate(clips)
            if field in clip.metadata
        }
        by_file = defaultdict(set)
        for at, name in named.items():
            by_file[clips[at].audio].add(name)
        numbers = _numbers(
            set(named.values()), "selector" in field.lower(), max(map(len, by_file.values())) > 1
        )
        for at, name in named.items() if numbers else ():
            clips[at] = replace(clips[at], channel=numbers.get(name))
        notes += [f"Of a file with several channels, only the one that `{field}` names is heard."] * bool(
            numbers
        )
    return notes


def _numbers(names: set[str], is_nemos: bool, share_a_file: bool) -> dict[str, int]:
    """Empty where the values may mean something else: `phone`, or `2` for stereo."""
    digits = {name: int(name) for name in names if name.isdecimal() and len(name) < 3}
    if 2 * len(names & _SIDES.keys()) > len(names):
        return _SIDES
    if is_nemos or "0" in names:
        return digits
    return {name: number - 1 for name, number in digits.items()} if share_a_file else {}
