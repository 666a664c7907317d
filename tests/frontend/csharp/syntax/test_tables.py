from translator.frontend.csharp.syntax import tables
from translator.support.cache import CACHE_VARIABLE, cache_directory


def test_tables_are_built_again_only_if_damaged_or_stale(tmp_path, monkeypatch):
    real, builds = tables.load_tables(), []
    monkeypatch.setattr(tables, "_build", lambda grammar: builds.append(grammar) or real)
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))

    def builds_after_loading():
        assert tables.load_tables() == real
        return len(builds)

    assert [builds_after_loading(), builds_after_loading()] == [1, 1]
    (file,) = cache_directory("parsers").iterdir()
    file.write_bytes(file.read_bytes().replace(b"block", b"clock"))
    assert [builds_after_loading(), builds_after_loading()] == [2, 2]
    monkeypatch.setattr(tables, "grammar_text", lambda name: "another grammar")
    assert builds_after_loading() == 3
    file.unlink()
    file.mkdir()
    assert builds_after_loading() == 4
