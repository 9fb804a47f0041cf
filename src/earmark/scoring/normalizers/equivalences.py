"""The user's own groups of words and phrases that count as the same."""

from collections.abc import Callable, Iterator, Sequence

from earmark.scoring.normalizers.phrases import Phrases, pieces, replace, spaced


class Equivalences:
    """Each form goes by the name of its group's first, which is empty if the group stands for no word."""

    def __init__(self, groups: Sequence[Sequence[str]], normalize: Callable[[str], str]) -> None:
        first = _first_members([[normalize(phrase) for phrase in group] for group in groups])
        self._spellings = [(name, pieces(form)) for form, name in first.items()]
        self.forms = Phrases(self._spellings)
        self.longest = max(len(form) for _, form in self._spellings)
        self._has_unspoken = "" in first

    def unified(self, line: str) -> str:
        """Each form as the first of its group. The longest match wins."""
        return self._rewritten(line, lambda name: True)

    def without_unspoken(self, line: str) -> str:
        return self._rewritten(line, lambda name: not name) if self._has_unspoken else line

    def variants(self, units: list[str]) -> Iterator[list[str]]:
        """The pieces, then each way to write them with one form changed for another."""
        yield units
        for name, start, end in self.forms.find(units):
            yield from (units[:start] + form + units[end:] for of, form in self._spellings if of == name)

    def _rewritten(self, line: str, is_wanted: Callable[[str], bool]) -> str:
        units = pieces(line)
        if not (found := list(self.forms.find(units))):
            return line
        parts, done = spaced(units, line), 0
        for name, start, end in found:
            if start >= done and is_wanted(name):
                replace(parts, start, end, name)
                done = end
        return " ".join("".join(parts).split())


def _first_members(groups: list[list[str]]) -> dict[str, str]:
    """Groups that share a member are one group. One that holds a filler or a sound tag vanishes like it."""
    merged: dict[str, list[str]] = {}
    for group in groups:
        earlier = {merged[phrase][0]: merged[phrase] for phrase in group if phrase in merged}
        members = list(dict.fromkeys([phrase for known in earlier.values() for phrase in known] + group))
        merged |= dict.fromkeys(members, sorted(members, key=bool))
    return {phrase: members[0] for phrase, members in merged.items()}
