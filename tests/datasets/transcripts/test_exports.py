"""Files in the layouts of particular tools read as what was said, by whom and when."""

import json

import pytest

from earmark.datasets.dataset import ReadOptions
from earmark.datasets.formats import read_file
from earmark.errors import InputError
from earmark.transcript import plain

SAID = "Tea is ready. Pour it."
ASS = "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n"
GEMINI_NOTES = "# Notes\n\nAnn made tea, and asked that it be poured.\n\n## Tea \\- Transcrição\n\n"
MEET_ENDING = "### A transcrição acabou após 00:01:09\n\n*Esta transcrição pode conter erros.*"


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    (clip,) = read_file(path, ReadOptions()).clips
    return clip.reference


def timed(text, start, end, **more):
    return {"text": text, "start": start, "end": end, **more}


def utterance(text, start, speaker):
    words = [timed(word, start + at, start + at + 1) for at, word in enumerate(text.split())]
    return timed(text, start, start + 9, speaker=speaker, confidence=0.9, words=words)


def monologue(speaker, text, clock):
    said = {"type": "text", "value": text, "timestamp": clock, "end_timestamp": "00:00:09,000"}
    return {"speaker": speaker, "elements": [said, {"type": "tag", "value": "laughs"}]}


TWO_TURNS = {
    "whisperx.txt": ("[SPEAKER_00]: Tea is ready.\n[SPEAKER_01]: Pour it.", None),
    "pyannote.txt": ("[00:01.00] [SPEAKER_00] Tea is ready.\n[00:05.00] [SPEAKER_01] Pour it.", 5),
    "pandoc.md": ("**\\\nAnn Lee** 0:01\\\nTea is ready.\n\n**\\\nBob Ray** `0:05`\\\nPour it.", 5),
    "apple.ttml": (
        '<tt xmlns:itunes="http://music.apple.com/lyric-ttml-internal"><body><div begin="2" end="9">'
        '<p begin="2" end="4" agent="a">Tea is ready.</p><p begin="5" end="9" agent="b">Pour it.</p>'
        "</div></body></tt>",
        5,
    ),
    "twice.txt": ("Speaker SPEAKER_00: Tea is ready.\nSpeaker SPEAKER_01: Pour it.", None),
    "twice_on_a_line.txt": ("Speaker spk_0: Tea is ready. Speaker spk_1: Pour it.", None),
    "two_ids.txt": ("Participant SPEAKER_00: Tea is ready.\nParticipant SPEAKER_01: Pour it.", None),
    "deepgram.txt": ("[Speaker:0] Tea is ready.\n[Speaker:1] Pour it.", None),
    "speechmatics.txt": ("SPEAKER: S1\nTea is ready.\nSPEAKER: S2\nPour it.", None),
    "elevenlabs.txt": (
        "00:00:01,000 --> 00:00:02,000 [Speaker 0]\nTea is ready.\n\n"
        "00:00:05,000 --> 00:00:06,000 [Speaker 1]\nPour it.",
        5,
    ),
    "rev-ai.txt": ("Speaker 0    00:00:01    Tea is ready.\nSpeaker 1    00:00:05    Pour it.", 5),
    "fireflies.txt": ("Ann Lee: 00:01 \n Tea is ready.\n\nBob Ray: 00:05 \n Pour it.", 5),
    "meet.md": (
        f"{GEMINI_NOTES}### 00:00:00 {{#00:00:00}}\n\n**Ann Lee:** Tea is ready.\n\n"
        f"### 00:00:05 {{#00:00:05}}\n\n**Bob Ray:** Pour it.\n\n{MEET_ENDING}",
        5,
    ),
    "teams.vtt": (
        "WEBVTT\n\n0:0:2.90 --> 0:0:2.400\n<v Ann>Tea is ready.</v>\n\n"
        "0:0:2.450 --> 0:0:5.0\n<v Bob>Pour it.</v>",
        2.45,
    ),
    "teams.txt": (
        "0:0:0.0 --> 0:0:2.0\nAnn Lee\nTea is ready.\n0:0:2.90 --> 0:0:4.0\nBob Ray\nPour it.",
        2.09,
    ),
    "youtube.sbv": (
        "0:00:01.000,0:00:02.000\n>> ANN: Tea is[br]ready.\n\n"
        "0:00:05.000,0:00:06.000\n>> BOB: Pour it. [music]",
        5,
    ),
    "whisper-cpp.csv": ('start,end,speaker,text\n0,5000,0," Tea is ready."\n5000,9000,1," Pour it."', 5),
    "analysis.cha": (
        "@Begin\n*ANN:\t\x02\x01Tea\x02\x02 is=ready ((sighs)) .\n*BOB:\t∙hh Pour it .\n@End",
        None,
    ),
    "openai.json": (
        {
            "text": "A: Tea is ready.\nB: Pour it.",
            "segments": [
                timed("Tea is ready.", 0, 2, speaker="A", type="transcript.text.segment"),
                timed("Pour it.", 5, 6, speaker="B", type="transcript.text.segment"),
            ],
        },
        5,
    ),
    "elevenlabs.json": (
        {
            "segments": [
                {"text": "Tea is ready.", "start_time": 0, "end_time": 2, "speaker": {"id": "a"}},
                {"text": "Pour it.", "start_time": 5, "end_time": 6, "speaker": {"id": "b"}},
            ]
        },
        5,
    ),
    "chime.json": (
        [
            {"session_id": "S1", "ref": "U2", "speaker": who, "start_time": at, "end_time": at, "words": said}
            for who, at, said in [("P1", "0:00:01.00", "Tea is ready."), ("P2", "0:00:05.00", "Pour it.")]
        ],
        5,
    ),
    "assemblyai.json": ([utterance("Tea is ready.", 0, "A"), utterance("Pour it.", 5000, "B")], 5),
    "rev.json": (
        {
            "monologues": [
                monologue(1, "Tea is ready.", "00:00:01,000"),
                monologue(2, "Pour it.", "00:00:05,000"),
            ]
        },
        5,
    ),
}


@pytest.mark.parametrize("name", TWO_TURNS)
def test_two_turns(tmp_path, name):
    content, start = TWO_TURNS[name]
    transcript = read(tmp_path, name, content)
    first, second = transcript.segments
    assert (transcript.text, second.text, second.start) == (SAID, "Pour it.", start)
    assert len({first.speaker, second.speaker} - {None}) == 2


ONE_VOICE = {
    "youtube.txt": "0:011 secondTea is ready.\nChapter 2: Serving\n1:071 minute, 7 secondsPour it.",
    "otter.txt": "Tea is ready.\n\nPour it.\n\nTranscribed by https://otter.ai\n",
    "rev.txt": "Ann Lee (00:00):\nTea is ready.\n\n(01:15)\nPour it.",
    "notes.md": "---\ntitle: Tea\ndate: 2026-05-28\n---\n\nTea is ready. Pour it.",
    "song.lrc": "[ti:Tea, at last.]\n[00:12.00]Tea is ready.\n[00:17.20]Pour it.",
    "azure.json": {"RecognitionStatus": "Success", "Offset": 1, "NBest": [{"Display": SAID}]},
    "highlighted.ass": ASS
    + "\n".join(
        f"Dialogue: 0,0:00:0{at}.00,0:00:0{at + 1}.00,Default,,0,0,0,,"
        + SAID.replace(word, rf"{{\1c&HFF00&}}{word}{{\r}}", 1)
        for at, word in enumerate(SAID.split())
    ),
    "rolling.ttml": '<tt><body><div><p begin="0s" end="1s">Tea<br/>is</p>'
    '<p begin="1s" end="2s">is<br/>ready.</p>'
    '<p begin="2s" end="3s">ready.<br/>Pour it.</p></div></body></tt>',
}


@pytest.mark.parametrize("name", ONE_VOICE)
def test_one_voice(tmp_path, name):
    assert plain(read(tmp_path, name, ONE_VOICE[name])).split() == SAID.split()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Ann: When?\nBob: 10:30\nAnn: Or?\nBob: 11:00", "When? 10:30 Or? 11:00"),
        ("Pour it.\nTranscribed by https://otter.ai", "Pour it. Transcribed by https://otter.ai"),
    ],
)
def test_speech_that_looks_like_a_mark_stays(tmp_path, content, said):
    assert plain(read(tmp_path, "a.txt", content)).split() == said.split()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("fisher.txt", "# a.sph\n\n1.5 2.5 A: tea is ready\n\n3.0 4.5 B: pour it", "two times"),
        ("switchboard.txt", "sw1-01 0.0 2.5 tea is ready\nsw1-02 2.5 4.0 pour it", "two times"),
        ("a.sbv", "0:00:01.000,0:00:02.000\nTea.\n\n0:00:0x.000,0:00:04.000\nPour it.", "cue times"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nTea.\n\n2\nPour it.", "no times"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02:500\nTea.", "cue times"),
        ("film.sub", "{10}{60}Tea is ready.\n{70}{99}Pour it.", "MicroDVD"),
        ("prompts.txt", '( a01 "Tea is ready." )\n( a02 "Pour it." )', "Festival"),
    ],
)
def test_layouts_that_no_reader_knows_are_refused(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)
