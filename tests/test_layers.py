"""Imports run one way: down the table of layers in docs/architecture.md, and inside each folder."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pytest

from conftest import ROOT

PACKAGE = ROOT / "dyck_inspect"
TABLE = (ROOT / "docs/architecture.md").read_text("utf-8")
IMPORTS_INSPECT = dict(re.findall(r"^\| `(\w+)(?:\.py|/)` \|.*\| (never|yes) \|$", TABLE, re.MULTILINE))
LAYERS = list(IMPORTS_INSPECT)
# The package's own __init__.py only gathers the public names, from every layer.
MODULES = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def names_imported_by(module):
    """Yield each dotted name that a module imports, inside functions too."""
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(name):
    """Return the file that defines one of our dotted names."""
    path = PACKAGE.joinpath(*name.split(".")[1:])
    files = (file for one in (path, path.parent) for file in (one.with_suffix(".py"), one / "__init__.py"))
    return next(file for file in files if file.is_file()).relative_to(PACKAGE)


def layer_of(module):
    name = module.parts[0].removesuffix(".py")
    assert name in LAYERS, f"{name} has no row in the table of layers"
    return LAYERS.index(name)


def cycle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return [str(node) for node in error.args[1]]
    return None


@pytest.fixture(scope="module")
def names():
    return {module: set(names_imported_by(module)) for module in MODULES}


@pytest.fixture(scope="module")
def imports(names):
    return {module: {module_of(name) for name in names[module] if name.startswith("dyck_inspect.")} for module in names}


def test_a_module_imports_only_from_its_own_layer_and_those_above(imports):
    for module, imported in imports.items():
        for other in imported:
            assert layer_of(other) <= layer_of(module), f"{module} imports {other}"


def test_only_the_outer_layers_import_inspect_and_only_its_public_names(names):
    for module, imported in names.items():
        for name in (name for name in imported if name.partition(".")[0] == "inspect_ai"):
            assert IMPORTS_INSPECT[LAYERS[layer_of(module)]] == "yes", f"{module} imports {name}"
            assert "._" not in name, f"{module} imports {name}"


def test_no_modules_import_each_other(imports):
    assert cycle_in(imports) is None


def test_no_folder_and_its_subfolders_import_each_other(imports):
    """A folder's own modules count as one, and so does each subfolder with all that is in it."""
    for folder in {module.parent for module in imports if module.parent.name}:

        def part_of(module, folder=folder):
            return folder if module.parent == folder else folder / module.relative_to(folder).parts[0]

        graph = defaultdict(set)
        # A folder's __init__.py may gather from its subfolders, as the table of kinds does.
        for module in imports.keys() - {folder / "__init__.py"}:
            if module.is_relative_to(folder):
                inside = {part_of(other) for other in imports[module] if other.is_relative_to(folder)}
                graph[part_of(module)] |= inside - {part_of(module)}
        assert cycle_in(graph) is None
