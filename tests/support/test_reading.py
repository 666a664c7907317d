import pytest

from translator.support import reading
from translator.support.diagnostics import TranslationError

CODE = """using Cudafy;

public class Kernels
{
\t// %s
\t[Cudafy]
\tpublic static void Add(GThread thread, int[] a, int[] b)
\t{
\t\tint i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
\t\ta[i] += b[i];
\t}
}
"""
WESTERN = ["é", "café", "Größe", "año", "°", "µs", "© 2011", "à la carte", "naïve \u2013 “x”"]
OTHERS = {"cp1251": "Сложение двух векторов", "cp932": "ベクトルの加算、表", "cp949": "두 벡터를 더한다"}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "comments"),
    [
        *[
            (name, [*WESTERN, *OTHERS.values(), "não é ação", "─" * 70, "charset=windows-1252 é"])
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")
        ],
        ("utf-16-le", ["x", "é"]),
        ("cp1252", WESTERN),
        *[(name, [comment]) for name, comment in OTHERS.items()],
    ],
)
def test_a_file_reads_as_it_was_written(tmp_path, encoding, comments, newline):
    for comment in comments:
        (tmp_path / "a.cs").write_bytes((CODE % comment).replace("\n", newline).encode(encoding))
        assert reading.read_source(tmp_path / "a.cs").text == CODE % comment


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("padding", ["", " "])
def test_dense_generated_code(tmp_path, encoding, padding):
    text = f"class K{{/* café */int F(int x)=>{'x+' * 5000}x;}}{padding}"
    (tmp_path / "a.cs").write_bytes(text.encode(encoding))
    assert reading.read_source(tmp_path / "a.cs").text == text


def test_a_byte_order_mark_on_a_file_in_a_code_page(tmp_path):
    (tmp_path / "a.cs").write_bytes(b"\xef\xbb\xbf" + (CODE % "café").encode("cp1252"))
    assert reading.read_source(tmp_path / "a.cs").text == CODE % "café"


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xef\xbb\xbf" * 2])
def test_an_empty_file(tmp_path, data):
    (tmp_path / "a.cs").write_bytes(data)
    assert reading.read_source(tmp_path / "a.cs").text == ""


@pytest.mark.parametrize(("name", "code"), [("missing.cs", "E0001"), ("", "E0001"), ("large.cs", "E0003")])
def test_a_file_that_cannot_be_read(tmp_path, monkeypatch, name, code):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    (tmp_path / "large.cs").write_bytes(b" " * 11)
    with pytest.raises(TranslationError, match=code):
        reading.read_source(tmp_path / name)
