from translator.support import parsers, templating
from translator.support.cache import CACHE_VARIABLE, cache_directory


def test_the_cache_is_where_the_user_says(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "new"))
    assert cache_directory("topic") == tmp_path / "new" / "topic"
    assert cache_directory("topic").is_dir()


def test_a_cache_that_cannot_be_made_is_replaced_for_the_run(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "file"))
    (cache_directory("topic") / "entry").touch()
    assert (cache_directory("topic") / "entry").exists()


def test_damaged_or_stale_parser_tables_are_rebuilt(tmp_path, monkeypatch):
    def parses(word):
        monkeypatch.setattr(parsers, "grammar_text", lambda name: f'!start: "{word}"')
        return parsers.load_parser("tiny").parse(word).children == [word]

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    assert parses("a")
    (tables,) = cache_directory("parsers").iterdir()
    tables.write_bytes(tables.read_bytes()[:200])
    assert parses("a")
    assert parses("b")
    tables.unlink()
    tables.mkdir()
    assert parses("b")


def test_altered_parser_tables_and_templates_are_not_trusted(tmp_path, monkeypatch):
    def outcome():
        templating.environment.cache_clear()
        return parsers.load_parser("tiny").parse("pear").children, templating.render("migrate/Directory.Build.props.j2")

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(parsers, "grammar_text", lambda name: '!start: "pear"')
    first = outcome()
    for entry in [*cache_directory("parsers").iterdir(), *cache_directory("templates").iterdir()]:
        entry.write_bytes(entry.read_bytes().replace(b"pear", b"plum").replace(b"Project", b"Produce"))
    assert outcome() == first
