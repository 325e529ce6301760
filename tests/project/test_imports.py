"""The rules of the layout: imports run one way, private names stay private, and slow libraries are imported late."""

import ast
import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# A folder of the core may import those before it in this list. Modules beside `__init__.py` come before all of them.
ORDER = (
    *("text", "runtime", "files", "layers", "models", "catalogue", "analysis", "corpus", "evaluation", "training"),
    *("workspace", "figures", "panels", "lessons", "sharing", "classroom", "cli"),
)


def parse(root, *patterns):
    """Each module's syntax tree, by its path as a tuple of names, such as ("pages", "ui", "__init__")."""
    paths = [path for pattern in patterns for path in root.glob(pattern)]
    return {path.relative_to(root).with_suffix("").parts: ast.parse(path.read_bytes()) for path in paths}


SOURCE = parse(ROOT, "app.py", "pages/**/*.py", "sentemb_core/**/*.py")
TESTS = parse(ROOT, "tests/**/*.py")


def imported_names(tree):
    """Every name that a module imports, as a tuple. Imports in functions and under TYPE_CHECKING count too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (tuple((prefix + alias.name).split(".")) for alias in node.names)


def imports(modules):
    """Each of these modules, with each of them that it imports."""
    for module, tree in modules.items():
        for name in imported_names(tree):
            candidates = (name, (*name, "__init__"), name[:-1], (*name[:-1], "__init__"))
            if target := next((candidate for candidate in candidates if candidate in modules), None):
                yield module, target


def find_circle(modules):
    """A circle among the files and subfolders of any one folder, or None. Every circle of files shows up as one."""
    uses = defaultdict(set)
    for module, target in imports(modules):
        if module != target:
            depth = next(depth for depth, (a, b) in enumerate(zip(module, target, strict=False), 1) if a != b)
            uses[".".join(module[:depth])].add(".".join(target[:depth]))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def private_names_used_elsewhere(modules):
    """Underscore names that a module imports, or reads from an object, and that its own package does not define."""

    def is_private(name):
        return name.startswith("_") and not name.endswith("__")

    defined = defaultdict(set)
    for module, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                defined[module[:2]].add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                defined[module[:2]].add(node.id)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                defined[module[:2]].add(node.attr)
    for module, tree in modules.items():
        yield from ((module, name[-1]) for name in imported_names(tree) if any(map(is_private, name)))
        used = [node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
        used += re.findall(r"[gs]etattr\([^']*, '(\w+)'", ast.unparse(tree))
        standard = {"_asdict", "_replace", "_fields", "_exit"}  # public names of namedtuple and os
        yield from ((module, name) for name in used if is_private(name) and name not in defined[module[:2]] | standard)


def write_modules(folder, sources):
    for name, source in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)
    return parse(folder, "**/*.py")


def test_no_files_or_folders_import_one_another():
    assert find_circle(SOURCE) is None


@pytest.mark.parametrize(
    "sources",
    [
        {"p/a.py": "from p.b import x", "p/b.py": "def f():\n    from p import a"},
        {"p/a/one.py": "import p.b.one", "p/a/two.py": "", "p/b/one.py": "", "p/b/two.py": "from p.a.two import x"},
        {"p/__init__.py": "from p.a import x", "p/a.py": "from p import y"},
    ],
    ids=["files", "folders", "package"],
)
def test_a_circle_would_be_found(tmp_path, sources):
    assert find_circle(write_modules(tmp_path, sources))


def test_the_folders_of_the_core_import_only_those_before_them():
    core = {module: tree for module, tree in SOURCE.items() if module[0] == "sentemb_core"}
    assert {module[1] for module in core if len(module) > 2} == set(ORDER)
    place = defaultdict(int, {folder: place for place, folder in enumerate(ORDER, 1)})
    assert [(a, b) for a, b in imports(core) if a[1] != "__init__" and place[b[1]] > place[a[1]]] == []
    assert [a for a, b in imports(core) if b[1] == "__init__"] == []


def test_the_core_imports_neither_streamlit_nor_the_app():
    core = {module: tree for module, tree in SOURCE.items() if module[0] == "sentemb_core"}
    banned = ("streamlit", "pages", "app")
    assert [module for module, tree in core.items() for name in imported_names(tree) if name[0] in banned] == []


def test_no_package_uses_the_private_names_of_another():
    """transformers and torch have no public way to read the kind of attention in use, or to list a module's hooks.

    Nor has torch a public way to call oneDNN's fused operations without compiling a whole model.
    """
    of_onednn = {"_linear_pointwise", "_reorder_linear_weight", "_is_mkldnn_bf16_supported"}
    used = {name for _, name in private_names_used_elsewhere(SOURCE)}
    assert used == {"_attn_implementation", "_forward_hooks", *of_onednn}


@pytest.mark.parametrize("use", ["from p.a.one import _x", "thing._x", "getattr(thing, '_x')"])
def test_the_use_of_a_private_name_would_be_found(tmp_path, use):
    modules = write_modules(tmp_path, {"p/a/one.py": "_x = 1", "p/a/two.py": "thing._x", "p/b/one.py": use})
    assert list(private_names_used_elsewhere(modules)) == [(("p", "b", "one"), "_x")]


def test_no_type_name_is_defined_twice():
    places = defaultdict(list)
    for module, tree in SOURCE.items():
        for node in tree.body:
            name = getattr(node, "name", "") if isinstance(node, ast.ClassDef) else ""
            if isinstance(node, ast.Assign | ast.AnnAssign) and "TypeVar" not in ast.unparse(node):
                name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            if re.fullmatch(r"[A-Z][a-z]\w*", name):
                places[name].append(".".join(module))
    assert {name: modules for name, modules in places.items() if len(modules) > 1} == {}


def test_no_test_module_imports_another():
    assert [(a, b) for a, b in imports(TESTS) if b[1] != "support"] == []


def test_the_test_folders_mirror_the_source():
    folders = {module[1] for module in TESTS if len(module) > 2}
    assert folders == {*ORDER, "pages", "browser", "project", "released", "support"}


def test_slow_libraries_are_imported_only_when_used():
    report = "print(*sorted({'streamlit', 'torch', 'transformers', 'umap'} & sys.modules.keys()), end='|')"
    script = f"import sys, sentemb_core as se, sentemb_core.cli.main; {report}; se.load('sif').encode(['a']); {report}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "|torch|"


def test_the_server_starts_without_torch():
    script = "import sys, app; print('torch' in sys.modules, end='')"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT) == "False"
