import json
from pathlib import Path

import pytest

import earmark
from earmark.errors import InputError
from tests.support.local_runs import model_of
from tests.support.parakeet import DEMO


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("parakeet:v33", "Did you mean 'v3'"),
        ("parakeet:v3?precision=float16", "precision"),
        ("parakeet:v3?precision=int8&device=cuda", "only on a CPU"),
        ("parakeet:v3?device=mps", "device must be"),
        ("parakeet:v3?threads=0", "threads must be from 1"),
        ("parakeet:v3?batch_size=1000", "batch_size must be from 1"),
        ("parakeet:v3?beam_size=5", "beam_size"),
        ("parakeet:stranger/parakeet", "not on the list of trusted models"),
    ],
)
def test_a_bad_system_is_refused(system, message):
    with pytest.raises(InputError, match=message):
        model_of(system)


@pytest.fixture
def no_download(monkeypatch):
    def fetch(*_):
        raise InputError("it got as far as the download")

    monkeypatch.setattr("earmark.backends.parakeet.backend.fetch", fetch)


def manifest_in(*languages, text="a"):
    rows = [
        {"audio_filepath": str(audio), "text": text, "language": language}
        for audio, language in zip(sorted(DEMO.glob("*.ogg")), languages, strict=False)
    ]
    Path("clips.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "clips.jsonl"


@pytest.mark.parametrize("options", ["", "?mode=chunked", "?pipeline=subtitles"])
def test_a_language_that_it_lacks_is_refused_before_any_download(options, no_download):
    with pytest.raises(InputError, match=r"has no language 'ko'\. It has bg, cs,"):
        earmark.run(DEMO / "manifest.jsonl", [f"parakeet:v3{options}"], language="ko")


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        (("Korean", "ja"), "no clip is in a language .* has no language 'ko'"),
        (("ko", "German"), "as far as the download"),
        (("ko", None), "as far as the download"),
    ],
)
def test_it_is_refused_where_it_lacks_the_language_of_every_clip(languages, message, no_download):
    with pytest.raises(InputError, match=message):
        earmark.run(manifest_in(*languages), ["parakeet:v3?device=cpu"])


@pytest.mark.parametrize(
    ("system", "message"),
    [("parakeet:v3", "has no language 'ko'"), ("nemo:canary-1b-v2", "for English. Add --language ko")],
)
def test_the_references_show_the_language_of_clips_that_state_none(system, message, no_download):
    with pytest.raises(InputError, match=message):
        earmark.run(manifest_in(None, None, text="오늘 날씨가 좋습니다"), [f"{system}?device=cpu"])


@pytest.mark.parametrize(("languages", "language"), [(("en", "ko"), "auto"), ((None,), "ko")])
def test_it_does_not_judge_a_language_that_it_lacks(languages, language, no_download):
    with pytest.raises(InputError, match=r"listener cannot judge .* has no language 'ko'"):
        earmark.run(manifest_in(*languages), "whisper:tiny", judge="listen:parakeet:v3", language=language)


def test_a_region_is_no_bar_and_a_tuned_model_names_its_own_languages(tiny):
    model_of("parakeet:v3").backend.check_language("pt-BR")
    with pytest.raises(InputError, match="name them in model_languages="):
        model_of(f"parakeet:{tiny}").backend.check_language("ja")
    model_of(f"parakeet:{tiny}?model_languages=ja,en").backend.check_language("ja")


def test_only_the_precision_changes_what_is_stored():
    def identity(system):
        return model_of(f"parakeet:{system}").backend.identity()

    usual = identity("v3?device=cpu")
    assert usual == identity("nvidia/parakeet-tdt-0.6b-v3?precision=int8&threads=7&batch_size=3")
    assert usual != identity("v3?device=cpu&precision=float32")


def test_it_is_listed_as_ready():
    [listed] = [each for each in earmark.systems().systems if each.name == "parakeet"]
    assert (listed.example, listed.where, listed.ready) == ("parakeet:v3", "local", True)
