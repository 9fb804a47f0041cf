from dataclasses import dataclass, field
from pathlib import Path

import pytest

from earmark.config.load import load_config
from earmark.config.schema import COMMAND_KEYS, all_settings, settings_of
from earmark.config.system_spec import last_options, parse_spec, parse_specs
from earmark.errors import InputError


def write(text, name="eval.yaml", encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding)
    return name


def test_flags_beat_overrides_which_beat_the_file():
    file = write("limit: 1\nseed: 1\nrepeats: 2\nscoring:\n  normalizer: basic\n")
    config = load_config("run", {"limit": "3"}, file, ["limit=2", "seed=2", "scoring.normalizer=none"])
    assert (config.limit, config.seed, config.repeats, config.scoring.normalizer) == (3, 2, 2, "none")


def test_paths_in_a_file_count_from_its_folder_and_systems_are_picked_by_name():
    text = "inputs: 회의.mp4\nlanguage: no\n"
    text += "systems:\n  a: whisper:tiny\n  b: {system: 'whisper:base', beam_size: 5}\n"
    config = load_config("run", {"systems": ["b", "whisper:small"]}, write(text, "job/eval.yaml", "utf-16"))
    assert config.inputs == (str(Path("job/회의.mp4")),)
    assert config.systems == ("b=whisper:base?beam_size=5", "whisper:small")
    assert config.language == "no"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scoring:\n  normaliser: basic", "Did you mean 'scoring.normalizer'"),
        ("max_spent: 2", "Did you mean 'execution.max_spend'"),
        ("zzz: 1", r"'zzz' in the configuration. See docs/configuration.md for the keys.$"),
        ("scoring: {zzz: 1}", r"in the configuration. See docs/configuration.md for the keys.$"),
        ("engine: {zzzzzzzzzzzzzzzz: 1}", r"in the configuration. See docs/configuration.md for the keys.$"),
        ("sytems: [a]", "Did you mean 'systems'"),
        ("normalizer: basic", "Did you mean 'scoring.normalizer'"),
        ("scoring: basic", "is a section"),
        ("limit: 0", "limit: Expected `int` >= 1"),
        ("execution: {max_spend: .inf}", "finite"),
        ("limit: 1\ninputs: [a\nseed: 2", "eval.yaml, line 3"),
        ("limit: 1\nlimit: 2", "eval.yaml, line 2"),
        ("- a", "must hold keys and values"),
    ],
)
def test_a_mistake_says_where_and_what_to_write(text, message):
    with pytest.raises(InputError, match=message):
        load_config("run", {}, write(text))


@pytest.mark.parametrize("command", COMMAND_KEYS)
def test_no_two_settings_of_a_command_share_a_name(command):
    wanted = COMMAND_KEYS[command]
    keys = [key for key in all_settings() if key in wanted or key.partition(".")[0] in wanted]
    assert len(settings_of(command)) == len(keys)


def test_a_system_is_read_as_the_contract_writes_it():
    spec = parse_spec("local=openai:base?base_url=http://127.0.0.1:8080/v1&prompt=a%26b")
    assert spec == ("local", "openai", "base", {"base_url": "http://127.0.0.1:8080/v1", "prompt": "a&b"})
    assert parse_spec("whisper:base?beam_size=5").name == "whisper:base?beam_size=5"
    with pytest.raises(InputError, match="two systems are named"):
        parse_specs(["whisper:base", "whisper:base"])


@pytest.mark.parametrize(
    "text", ["openai:x?api_key=hunter22", "openai:x?base_url=https://me:hunter22@host/v1"]
)
def test_a_key_in_a_system_is_refused_without_being_repeated(text):
    with pytest.raises(InputError, match="cannot hold a key") as error:
        parse_spec(text)
    assert "hunter22" not in str(error.value)


@dataclass(frozen=True)
class Options:
    beam_size: int = 1
    language: str | None = None
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class OpenOptions(Options):
    extra: dict = field(default_factory=dict)


def test_options_take_their_declared_types():
    spec = parse_spec("a:b?beam_size=5&language=no&words=x,y&patience=1.5")
    assert last_options(OpenOptions, spec) == OpenOptions(5, "no", ("x", "y"), {"patience": 1.5})
    with pytest.raises(InputError, match="Did you mean 'beam_size'"):
        last_options(Options, parse_spec("a:b?beamsize=5"))
    with pytest.raises(InputError, match="beam_size"):
        last_options(Options, parse_spec("a:b?beam_size=wide"))


def test_an_empty_override_does_not_lift_a_spend_cap():
    file = write("execution: {max_spend: 5}\n")
    with pytest.raises(InputError, match="has no value"):
        load_config("run", {}, file, ["execution.max_spend="])
    assert load_config("run", {}, file, ["max-spend=2"]).execution.max_spend == 2


def test_an_override_adds_an_option_to_a_system_written_as_text():
    config = load_config("run", {}, write("systems: {a-1: 'whisper:tiny'}\n"), ["systems.a-1.beam_size=3"])
    assert config.systems == ("a-1=whisper:tiny?beam_size=3",)


def test_an_argument_in_another_encoding_is_named():
    with pytest.raises(InputError, match=r"output: .* is not UTF-8"):
        load_config("run", {"output": Path("caf\udce9")})


def test_saved_detector_output_in_a_file_counts_from_its_folder():
    Path("project").mkdir()
    Path("project/vad.yaml").write_text("vad: {detectors: [Silero, 'a=energy?padding=0', out, mine=b.rttm]}")
    detectors = load_config("vad", {}, "project/vad.yaml").vad.detectors
    assert detectors == (
        "Silero",
        "a=energy?padding=0",
        str(Path("project/out")),
        f"mine={Path('project/b.rttm')}",
    )


def test_yes_and_no_in_a_list_are_words():
    config = load_config("run", {}, write("slices: {slots: {native: [[yes], [No]]}}\nreport: {plot: no}"))
    assert (config.slices.slots, config.report.plot) == ({"native": (("yes",), ("No",))}, False)


def test_hydras_deletion():
    file = write("engine: {test_ds: {augmentor: {silence: {prob: 1}}}}")
    assert load_config("run", {}, file).conditions.augment
    assert not load_config("run", {}, file, ["~engine.test_ds.augmentor"]).conditions.augment
