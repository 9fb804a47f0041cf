import pytest

from earmark.backends.saved_model import SavedModel
from earmark.errors import InputError


def test_an_adapter_alone_is_told_to_merge(tmp_path):
    for name in ("adapter_config.json", "adapter_model.safetensors", "config.json"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="only an adapter"):
        SavedModel(tmp_path)
    (tmp_path / "model.safetensors").touch()
    assert SavedModel(tmp_path).config == {}
