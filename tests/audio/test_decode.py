import wave
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.audio import decode
from earmark.audio.encode import encode_audio
from earmark.audio.sound import Joined
from earmark.errors import InputError
from tests.support.media import write_media
from tests.support.sounds import InMemory, decode_whole
from tests.support.tones import hear, sentence, speak

TEXT = sentence(6)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.mp4", "aac", 44_100, "stereo"),
        ("a.mov", "pcm_s24le", 96_000, "5.1"),
        ("a.m4a", "aac", 22_050, "mono"),
        ("a.mkv", "flac", 48_000, "7.1"),
        ("a.mp3", "libmp3lame", 44_100, "stereo"),
        ("a.ogg", "libopus", 48_000, "stereo"),
        ("a.flac", "flac", 16_000, "mono"),
        ("회의 1: a.wav", "pcm_u8", 8_000, "mono"),
    ],
)
def test_every_container_rate_and_layout_gives_the_same_speech(tmp_path, name, codec, rate, layout):
    audio = decode_whole(write_media(tmp_path / name, [speak(TEXT)], codec, rate, layout))
    assert hear(audio).text == TEXT
    assert len(audio) == pytest.approx(len(speak(TEXT)), abs=1600)
    assert np.std(audio) == pytest.approx(np.std(speak(TEXT)), rel=0.06)


def test_sound_that_starts_late_keeps_the_pictures_clock(tmp_path):
    audio = decode_whole(write_media(tmp_path / "a.mkv", [speak("ant")], "flac", video=True, late=2.0))
    assert hear(audio).words[0].start == pytest.approx(2.05, abs=0.02)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mp4", "aac", None), ("a.mp4", "aac", {"movflags": "faststart"}), ("a.flac", "flac", None)],
)
def test_a_truncated_file_is_refused(tmp_path, name, codec, options):
    path = write_media(tmp_path / name, [speak(sentence(30))], codec, 16_000, "mono", options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"cut short|damaged or incomplete"):
        decode_whole(path)


def test_a_video_without_sound_and_a_recording_of_no_length_are_named(tmp_path):
    with pytest.raises(InputError, match=r"mute\.mp4: has no audio track"):
        decode_whole(write_media(tmp_path / "mute.mp4", [], "aac", video=True))
    Path("zero.wav").write_bytes(encode_audio(np.zeros(0, np.float32), "wav"))
    with pytest.raises(InputError, match=r"zero\.wav: has no sound"):
        decode_whole(Path("zero.wav"))


@pytest.mark.parametrize("suffix", ["ul", "al", "sw", "uw", "sb", "ub", "ulaw", "pcm", "raw"])
def test_raw_samples_are_not_heard_at_a_guessed_rate(tmp_path, suffix):
    path = tmp_path / f"call.{suffix}"
    path.write_bytes(bytes(range(100, 140)) * 400)
    with pytest.raises(InputError, match="Raw samples need a header"):
        decode_whole(path)


def test_a_recording_past_the_limit_is_refused_from_its_header(monkeypatch):
    monkeypatch.setattr(decode, "MAX_HOURS", 1 / 3600)
    Path("long.wav").write_bytes(encode_audio(speak(TEXT), "wav"))
    with pytest.raises(InputError, match="longer than the limit"):
        decode.read_header(Path("long.wav"))


@given(st.lists(st.integers(0, 9), max_size=6), st.integers(0, 50), st.integers(0, 50))
def test_joined_and_cut_sounds_read_as_the_plain_array_does(lengths, start, size):
    whole = np.arange(sum(lengths), dtype=np.float32)
    parts = [InMemory(part, str(part)) for part in np.split(whole, np.cumsum(lengths, dtype=int))]
    cut = Joined(parts).cut(start / 16_000, 1).cut(0, size / 16_000)
    assert cut.samples().tolist() == whole[start : start + size].tolist()


def decoded(content, name):
    Path(name).write_bytes(content)
    remarks = set()
    return np.concatenate(list(decode.decode_blocks(Path(name), remarks.add))), " ".join(remarks)


@pytest.mark.parametrize("flaw", [lambda mp3: mp3 + bytes(3000), lambda mp3: mp3[:-50] + mp3])
def test_a_few_frames_that_are_not_sound_are_passed_over_and_told(flaw):
    mp3 = write_media(Path("a.mp3"), [speak(TEXT)], "libmp3lame", 16_000, "mono").read_bytes()
    audio, remarks = decoded(flaw(mp3), "b.mp3")
    assert hear(audio).text in (TEXT, f"{TEXT} {TEXT}")
    assert "damaged frames" in remarks


def test_a_file_that_is_mostly_damage_is_refused():
    content = write_media(Path("a.m4a"), [speak(sentence(30))], "aac", 16_000, "mono").read_bytes()
    third = len(content) // 3
    with pytest.raises(InputError, match="frames do not decode"):
        decoded(content[:third] + b"\x55" * third + content[2 * third :], "b.m4a")


@pytest.mark.parametrize("stated", [0, 16_000, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_is_heard_whole_whatever_length_its_recorder_left(stated):
    wav = encode_audio(speak(TEXT), "wav")
    at = wav.index(b"data") + 4
    audio, _ = decoded(wav[:at] + stated.to_bytes(4, "little") + wav[at + 4 :], "a.wav")
    assert len(audio) == len(speak(TEXT))


def test_a_wav_that_is_cut_short_is_refused_and_its_tags_are_not_sound():
    wav = encode_audio(speak(TEXT), "wav")
    with pytest.raises(InputError, match=r"cut short after 1\.2 s"):
        decoded(wav[: len(wav) // 2], "a.wav")
    title = b"caf\xe9" * 2000  # Not UTF-8.
    info = b"INFOINAM" + len(title).to_bytes(4, "little") + title
    audio, _ = decoded(wav + b"LIST" + len(info).to_bytes(4, "little") + info, "b.wav")
    assert len(audio) == len(speak(TEXT))


def test_an_inverted_channel_does_not_cancel_the_speech():
    with wave.open("a.wav", "wb") as file:
        file.setparams((2, 2, 16_000, 0, "NONE", ""))
        file.writeframes((np.outer(speak(TEXT), [1, -1]) * 32767).astype("<i2").tobytes())
    assert hear(decode_whole(Path("a.wav"))).text == TEXT


def test_a_gap_in_a_calls_recording_keeps_later_words_on_the_clock():
    with av.open("a.mkv", "w") as output:
        stream = output.add_stream("pcm_f32le", rate=16_000, layout="mono")
        for word, start in [("ant", 0), ("bee", 5)]:
            frame = av.AudioFrame.from_ndarray(speak(word)[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts = 16_000, start * 16_000
            output.mux(stream.encode(frame))
    starts = [word.start for word in hear(decode_whole(Path("a.mkv"))).words]
    assert starts == pytest.approx([0.05, 5.05], abs=0.02)
