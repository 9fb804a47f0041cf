"""From Python 3.14 a field's type is looked up late, when the class's own fields hide other names."""

import ast
from pathlib import Path

import earmark


def test_no_field_hides_a_type_that_its_class_names():
    hidden = []
    for file in Path(earmark.__file__).parent.rglob("*.py"):
        for kind in (
            node for node in ast.walk(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.ClassDef)
        ):
            fields = [node for node in kind.body if isinstance(node, ast.AnnAssign)]
            types = {
                node.id for each in fields for node in ast.walk(each.annotation) if isinstance(node, ast.Name)
            }
            hidden += [(kind.name, each.target.id) for each in fields if each.target.id in types]
    assert hidden == []
