"""Merges what the user gave into one validated `Config`: stored run < file < dotted overrides < flags."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from earmark.config.conditions import with_noise_paths
from earmark.config.diarisation import RUNNING_DIARISERS
from earmark.config.fields import WHERE_KEYS_ARE_LISTED
from earmark.config.nemo import translate_nemo
from earmark.config.schema import Config, Setting, all_settings, settings_of
from earmark.config.sets import spelled_out
from earmark.config.vad import with_output_paths
from earmark.errors import InputError, did_you_mean
from earmark.text_files import is_unicode, read_text

_PRICES = "cost.prices"
_OVERRIDE = re.compile(r"\+{0,2}([A-Za-z_][\w.-]*)=(.*)", re.DOTALL)
_DELETION = re.compile(r"\A~(\w+(?:\.\w+)+)\Z")  # Hydra's.


def is_override(argument: str) -> bool:
    return bool(_OVERRIDE.fullmatch(argument) or _DELETION.match(argument)) and not os.path.exists(argument)  # noqa: PTH110


def load_config(
    command: str,
    settings: Mapping[str, Any],
    file: str | Path | None = None,
    overrides: Sequence[str] = (),
    stored: Mapping[str, Any] | None = None,
) -> Config:
    """Merges the sources of settings into a validated `Config`.

    `settings` are keyword arguments or flags, where None means not given.
    """
    tree = _read_yaml(Path(file)) if file else {}
    cleared = [_apply_override(tree, override, command) for override in overrides]
    values = {key: value for key, value in _flatten(dict(stored or {})) if key not in cleared}
    stored_prices = values.get(_PRICES, [])
    values |= _flatten(translate_nemo(tree))
    known = settings_of(command) | {"inputs": all_settings()["inputs"]}
    for name, value in settings.items():
        if name not in known:
            hint = did_you_mean(name, known, f"`earmark {command} --help` lists them.")
            raise InputError(f"{command} has no setting '{name}'. {hint}")
        if value is not None and not (known[name].is_list and value in ([], ())):
            given = _coerced(known[name], value)
            values[known[name].key] = _named(given, values.get("systems", [])) if name == "systems" else given
    if stored_prices:  # A new price changes one of the run's, or adds one.
        values[_PRICES] = [*(each for each in stored_prices if each not in values[_PRICES]), *values[_PRICES]]
    return _validated(values)


def parse_scalar(text: str) -> Any:
    """Reads a value typed on the command line as YAML."""
    import yaml

    try:
        return _constructed(yaml.compose(text, yaml.SafeLoader))
    except (yaml.YAMLError, ValueError):
        return text


def _constructed(root: Any) -> Any:
    """Builds Python values from a YAML node.

    In a list, `yes` and `no` are a field's values or Norwegian's code, and never booleans.
    """
    from yaml.constructor import SafeConstructor

    def visit(node: Any) -> None:
        for item in node.value if node.id == "sequence" else ():
            if item.tag.endswith(":bool") and item.value.lower() not in ("true", "false"):
                item.tag = "tag:yaml.org,2002:str"
            visit(item)
        for _, value in node.value if node.id == "mapping" else ():
            visit(value)

    if root is None:
        return None
    visit(root)
    return SafeConstructor().construct_document(root)


def _read_yaml(file: Path) -> dict[str, Any]:
    import yaml

    try:
        root = yaml.compose(read_text(file), yaml.SafeLoader)
        _refuse_repeated_keys(root, file)
        tree = _constructed(root) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"is not valid YAML ({error.problem}).", file, line) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"is not valid YAML ({error}).", file) from None
    if not isinstance(tree, dict):
        raise InputError("must hold keys and values, such as 'inputs: [talk.mp4]'.", file)
    for each in all_settings().values():
        section = tree.get(each.key.partition(".")[0]) if "." in each.key else tree
        if each.path and isinstance(section, dict) and section.get(each.name) is not None:
            # A list in place of one file is what the file would hold.
            is_content = isinstance(section[each.name], list) and not each.is_list
            section[each.name] = section[each.name] if is_content else _beside(file, section[each.name])
    if "systems" in tree:
        from earmark.config.system_spec import with_file_paths  # It needs `parse_scalar`.

        tree["systems"] = with_file_paths(tree["systems"], lambda path: _beside(file, path))
    if "sets" in tree:
        tree["sets"] = spelled_out(tree["sets"], lambda path: _beside(file, path))
    if "conditions" in tree:
        tree["conditions"] = with_noise_paths(tree["conditions"], lambda path: _beside(file, path))
    if isinstance(vad := tree.get("vad"), dict) and "detectors" in vad:
        vad["detectors"] = with_output_paths(vad["detectors"], lambda path: _beside(file, path))
    if isinstance(section := tree.get("diarisation"), dict):
        diariser = section.get("diariser")
        if isinstance(diariser, str) and not diariser.startswith(RUNNING_DIARISERS):
            section["diariser"] = _beside(file, diariser)
    return tree


def _refuse_repeated_keys(node: Any, file: Path) -> None:
    """Raises for a key that is given twice.

    YAML would keep the last one silently, and a system or a setting would go missing.
    """
    seen = set()
    for key, value in node.value if node and node.id == "mapping" else ():
        if str(key.value) in seen:
            raise InputError(f"'{key.value}' is given twice. Remove one.", file, key.start_mark.line + 1)
        seen.add(str(key.value))
        _refuse_repeated_keys(value, file)


def _beside(file: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_beside(file, item) for item in value]
    if not isinstance(value, str) or "://" in value:
        return value
    return str(file.parent / Path(value).expanduser())


def _apply_override(tree: dict[str, Any], override: str, command: str) -> str | None:
    """Applies one `key.path=value` to the tree. Returns the key if it is set back to its default."""
    match = _OVERRIDE.fullmatch(_DELETION.sub(r"\1=null", override))
    if not match:
        raise InputError(f"'{override}' is not an override. Write key.path=value.")
    key, text = match.groups()
    if not text.strip():  # As a shell variable that is not set leaves it; a spend cap must not vanish so.
        raise InputError(f"'{override}' has no value. Give one, or write {key}=null for the default.")
    key = key if key.startswith("systems.") else key.replace("-", "_")
    if key in settings_of(command):
        key = settings_of(command)[key].key
    *parents, last = key.split(".")
    for parent in parents:
        if not isinstance(tree.get(parent), dict):
            is_system = parents[0] == "systems" and parent != "systems" and parent in tree
            tree[parent] = {"system": tree[parent]} if is_system else {}
        tree = tree[parent]
    is_text = key in all_settings() and all_settings()[key].type in (str, str | None) and text != "null"
    tree[last] = text if is_text else parse_scalar(text)
    return key if tree[last] is None else None


def _flatten(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    known = all_settings()
    for name, value in tree.items():
        key = prefix + str(name).replace("-", "_")
        is_section = key in Config.__struct_fields__
        if key in known:
            if value is not None:
                yield key, _coerced(known[key], value)
        elif isinstance(value, dict) and (value or is_section):
            yield from _flatten(value, f"{key}.")
        elif not is_section:
            raise InputError(f"unknown key '{key}' in the configuration. {_keys_like(key)}")
        elif value is not None:
            inside = ", ".join(each for each in known if each.startswith(f"{key}."))
            raise InputError(f"'{key}' is a section of the configuration. Set one of: {inside}.")


def _keys_like(key: str) -> str:
    """Offers the keys with the nearest name, in any section, and says where the rest are listed."""
    settings = all_settings().values()
    nearest = get_close_matches(key.rpartition(".")[2].lower(), [each.name for each in settings], n=1)
    keys = " or ".join(f"'{each.key}'" for each in settings if each.name in nearest)
    return f"Did you mean {keys}? {WHERE_KEYS_ARE_LISTED}" if keys else WHERE_KEYS_ARE_LISTED


def _coerced(setting: Setting, value: Any) -> Any:
    """Accepts the shorthands that people write: one item for a list, `a,b`, a `Path`."""
    if setting.key == "systems" and isinstance(value, Mapping):
        return [f"{name}={_spec_text(name, spec)}" for name, spec in value.items()]
    if setting.key == "sets":
        return spelled_out(value)
    if setting.key == "language" and value is False:
        return "no"  # YAML reads Norwegian's code as a boolean.
    if not setting.is_list:
        return _plain(value)
    items = list(value) if isinstance(value, list | tuple) else [value]
    if setting.commas:
        items = [
            part
            for item in items
            for part in (re.split(r"\s*,\s*", item) if isinstance(item, str) else [item])
        ]
    return [_plain(item) for item in items]


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _spec_text(name: str, spec: Any) -> str:
    if not isinstance(spec, Mapping):
        return str(spec)
    if "system" not in spec:
        raise InputError(f"systems.{name} needs a 'system' key, such as 'system: whisper:base'.")
    options = [
        f"{key}={quote(value if isinstance(value, str) else msgspec.json.encode(value).decode(), safe=':/')}"
        for key, value in spec.items()
        if key != "system"
    ]
    return str(spec["system"]) + "".join(
        ("&" if index or "?" in spec["system"] else "?") + option for index, option in enumerate(options)
    )


def _named(asked: list[Any], defined: list[Any]) -> list[Any]:
    by_name = {str(spec).partition("=")[0]: spec for spec in defined}
    return [by_name.get(str(spec), spec) for spec in asked]


def _validated(values: Mapping[str, Any]) -> Config:
    tree: dict[str, Any] = {}
    for key, value in values.items():
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and not is_unicode(text):
                raise InputError(f"{key}: {text!r} is not UTF-8, so no report could hold it. Rename it.")
        section, _, name = key.rpartition(".")
        (tree.setdefault(section, {}) if section else tree)[name] = value
    try:
        config = msgspec.convert(tree, Config, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`")
        about = all_settings().get(key.partition("[")[0])
        raise InputError(
            f"{key or 'configuration'}: {problem}. {about.description if about else ''}"
        ) from None
    for key, value in _flatten(msgspec.to_builtins(config)):
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{key}: expected a finite number, not {value}.")
    return config
