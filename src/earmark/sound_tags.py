"""Notes about the recording, such as [Music], <unk> and (laughs), which nobody spoke."""

import re

_BRACKETED = re.compile(
    r"\[[^\[\]]{1,60}\]|</?[^\W\d][^<>\s]{0,40}>|<\|[^<>\s]{1,40}>|(?P<may_be_speech>[(（【][^()（）【】]{1,60}[)）】]|\*[^*]{1,60}\*)"
)
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 6
_SOUNDS = frozenset(
    """applause applauding applauds beep beeping beeps cheering cheers chuckle chuckles
    chuckling clapping cough coughing coughs crosstalk crying exhales gasps giggles giggling
    groans grunts inaudible indiscernible indistinct inhales laugh laughing laughs laughter
    music mumbles mumbling noise overlapping pause phonetic screaming screams sigh sighing sighs
    silence singing sneezes sniffles sniffs sobbing sobs static throat unintelligible whispering
    musik applaus lachen gelächter música aplausos risas risos musique applaudissements rires
    musica applausi risate музыка аплодисменты смех 음악 박수 웃음 音楽 拍手 笑 音乐 掌声 笑声""".split()
)
_DESCRIPTIONS = frozenset(
    """all and audience background both chatter clearing clears continues crowd dramatic gentle
    light long loud nervously playing plays soft softly speech upbeat""".split()
)


def without_sound_tags(text: str) -> str:
    if "[" in text or "<" in text or "(" in text or "*" in text or "（" in text or "【" in text:
        return _BRACKETED.sub(_unless_speech, text)
    return text


def may_be_in_tag(token: str) -> bool:
    """Every sound tag has a token that passes this test."""
    return "[" in token or "<" in token or not _SOUNDS.isdisjoint(_WORD.findall(token.lower()))


def _unless_speech(match: re.Match[str]) -> str:
    words = _WORD.findall(match[0].lower())
    if match["may_be_speech"]:
        is_tag = not _SOUNDS.isdisjoint(words) and _SOUNDS.issuperset(set(words) - _DESCRIPTIONS)
    else:
        is_tag = 0 < len(words) <= _MOST_WORDS
    return " " if is_tag else match[0]
