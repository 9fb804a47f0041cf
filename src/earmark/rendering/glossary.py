"""Explains the field's terms at the foot of each section that uses them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from earmark.rendering.blocks import Block, Paragraph, Section, Subheading, Table

_MEANINGS = {
    r"\bWER\b": "WER, the word error rate, is wrong, missing and added words as a share of those said.",
    r"\bCER\b": "CER is the same as a word error rate, but counts characters.",
    r"^(sub|del|ins)$": "The columns sub, del and ins are for what was wrong, missing and added.",
    r"\bRTF\b": "RTF, the real-time factor, is the seconds of work for each second of audio.",
    r"\bp(50|95)\b": "Half of all cases are quicker than p50, and 95 in 100 are quicker than p95.",
    r"\d points\b|in points\b": "A point is one error in 100: from 15% to 10% is 5 points.",
    r"^p$": "p is how often two equal systems would differ this much by chance; under 0.05 counts as shown.",
    r"\bHolm\b": "Holm's method raises p to allow for making several comparisons.",
    r"\bF1\b": "F1 is 100% where everything was found and nothing was invented.",
    r"\(precision, recall\)": "Precision is the share written rightly; recall is the share found.",
    r"→ transcript$": "In a mistake, ∅ stands for no word at all.",
    r"^sentence error rate$": "The sentence error rate is the share of clips with any error.",
    r"^load$": "Load is the time to get a model ready; precision is the kind of number it computes with.",
    r"^Slices$": "A slice is the clips that have something in common, such as their speaker or source.",
    r"\bPareto\b": "The Pareto front is the systems that no other beats in every respect at once.",
    r"95% interval|\(95%\)": "A 95% interval is where the figure would likely fall on more such audio.",
    r"\bSNR\b|\d dB\b": "SNR, in dB, is how far speech stands above noise: at 0 dB they are equally loud.",
}


def explained(section: Section) -> Section:
    """Adds a line that explains the terms in the section's headings and paragraphs."""
    texts = [section.title, *(text for block in section.blocks for text in _own_words(block))]
    meanings = [
        meaning for term, meaning in _MEANINGS.items() if any(re.search(term, text) for text in texts)
    ]
    line = Paragraph(" ".join(meanings), "small")
    return replace(section, blocks=[*section.blocks, line]) if meanings else section


def _own_words(block: Block) -> Iterator[str]:
    if isinstance(block, Table):
        yield from block.columns
    elif isinstance(block, Paragraph | Subheading):
        yield block.text
