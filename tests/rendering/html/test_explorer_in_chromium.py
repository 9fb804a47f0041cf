import numpy as np
import pytest

from earmark.records import Attempt, Clip
from earmark.storage import file_digest
from earmark.transcript import Segment, Transcript, Word
from tests.support.browser import leave_and_come_back, opened
from tests.support.clicks import aligned_words, seconds_early
from tests.support.listener import write_run
from tests.support.sounds import decode_whole

pytestmark = pytest.mark.slow


def ids(page):
    return page.locator(".passage .id").all_text_contents()


def search(page, text):
    page.fill("[name=search]", text)
    return sorted(ids(page)), page.locator(".found").all_text_contents()


def timed(words):
    text = " ".join(word for word, *_ in words)
    return Transcript.of(
        [Segment(text, words[0][1], words[-1][2], words=tuple(Word(*each) for each in words))]
    )


@pytest.mark.parametrize("times", ["parakeet", "unbroken", "none"])
def test_clicks_start_just_before_their_words(browser, data, tmp_path, times):
    heard = aligned_words(data, "conversations/word-times/librispeech-12.parakeet.ctm")
    truth = aligned_words(data)
    if times == "unbroken":
        # Like Whisper's, each word starts where the one before it ended.
        ends = {clip: [0, *(end for *_, end in truth[clip])] for clip in heard}
        heard = {
            clip: [
                (f"{word}.", start, end)
                for (word, _, end), start in zip(truth[clip], ends[clip], strict=False)
            ]
            for clip in heard
        }
    clips = [
        Clip(
            clip,
            str(file),
            0,
            len(decode_whole(file)) / 16000,
            " ".join(word for word, *_ in truth[clip]),
            digest=file_digest(file),
        )
        for clip in heard
        for file in [data / f"librispeech/test-clean/{clip}.flac"]
    ]
    outputs = [each.text if times == "none" else each for each in map(timed, heard.values())]
    run = write_run(tmp_path, {"a": outputs}, clips=clips, plot=False)
    with opened(browser, run) as page:
        early = seconds_early(page, data)
    assert len(early) > 190 and np.mean((early >= 0) & (early <= 0.3)) >= 0.9
    assert np.mean(early < 0) <= 0.02


def test_search_finds_whole_words_in_any_spelling_and_obeys_the_system_filter(browser, tmp_path):
    filler = " ".join(f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(120))
    rows = {
        "one": ("I don't have twenty five.", "I do not have 25", "I do not have 25"),
        "two": ("a bushel of help", "a bushel of kelp", "a bushel of help"),
        "three": ("he cannot pay 15 dollars", "he cannot pay 15 dollars", "he can’t pay $50"),
        "ko": ("오늘 날씨가 좋다", "오늘 날씨가 좋다", "오늘 말씨가 좋다"),
        "long": (f"{filler} we will go", f"{filler} we'll go", f"{filler} we will go"),
    }
    clips = [
        Clip(name, reference=texts[0], metadata={"language": "ko" if name == "ko" else "en"})
        for name, texts in rows.items()
    ]
    systems = {name: [texts[at] for texts in rows.values()] for at, name in enumerate("ab", 1)}
    with opened(browser, write_run(tmp_path, systems, clips=clips, plot=False)) as page:
        assert search(page, "Don’t") == (["one"], ["do", "not"])
        assert search(page, "twenty") == (["one"], ["25"])
        assert search(page, "25") == (["one"], ["25"] * 3)
        assert search(page, "he") == (["three"], ["he"] * 3)
        assert search(page, "he*")[0] == ["three", "two"]
        assert search(page, "말씨가") == (["ko"], ["말", "씨", "가"])
        assert search(page, "we'll") == (["long"], ["we", "will"])
        assert search(page, "(")[0] == []
        for system, found in [("a", ["two"]), ("b", ["ko", "three", "three"])]:
            page.select_option("[name=system]", label=system)
            words = ["kelp", "말씨가", "can't", "$50"]
            assert [clip for word in words for clip in search(page, word)[0]] == found


def test_search_in_a_long_text_without_spaces_finds_only_the_right_passage(browser, tmp_path):
    opening = "我们去公园散步，然后回家吃饭。" * 16
    clips = [Clip("zh", reference=f"{opening}今天天气很好，有ＡＢＣ个人。", metadata={"language": "zh"})]
    run = write_run(tmp_path, {"a": [f"{opening}今天天氣很好，有abc个入。"]}, clips=clips, plot=False)
    with opened(browser, run) as page:
        assert len(ids(page)) == 2
        assert search(page, "很好") == (["zh"], ["很", "很", "好", "好"])
        assert search(page, "天氣") == (["zh"], ["气"])
        assert search(page, "ＡＢＣ") == (["zh"], ["a", "b", "c"])


def test_a_failed_clip_is_all_deletions_and_a_skipped_one_is_not_scored(browser, tmp_path):
    references = ["red fox", "blue whale sings", "grey owl"]
    outputs = ["red box", None, Attempt("a", "clip2", status="skipped")]
    with opened(browser, write_run(tmp_path, {"a": outputs}, references, plot=False)) as page:
        assert ids(page) == ["clip1", "clip0", "clip2"]
        counts = page.locator(".passage .count").all_text_contents()
        assert counts == ["3 errors failed", "1 error", "not scored skipped"]
        page.select_option("[name=kind]", label="Deleted")
        assert ids(page) == ["clip1"] and page.locator(".passage .del").count() == 3


def test_after_back_the_filters_are_those_that_apply_and_print_counts_what_it_shows(browser, tmp_path):
    references = ["red fox", *["grey owl"] * 61]
    with opened(
        browser, write_run(tmp_path, {"a": ["red", *references[1:]]}, references, plot=False)
    ) as page:
        page.select_option("[name=kind]", label="Deleted")
        assert len(ids(page)) == 1
        leave_and_come_back(page)
        assert (page.input_value("[name=kind]"), len(ids(page))) in [("", 10), ("1", 1)]
        page.select_option("[name=kind]", label="All")
        assert page.inner_text(".summary-line > :first-child") == "62 clips"
        page.emulate_media(media="print")
        assert page.inner_text(".summary-line > :first-child") == "The first 10 of 62 clips"
