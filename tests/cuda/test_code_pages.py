"""The .cu has the same code whether it is read as UTF-8 or, as MSVC may read it, in a double-byte code page."""

import re

import pytest

from translator.cuda.text import pasted_code

SOURCE = r"""// 版权所有
using System; using Cudafy;
// 点
public struct P { public float X; // 横坐标值
}
public class K {
    // 大小是
    const int Size = 4; // é
    /// <summary>缩放它</summary>
    [Cudafy] public static void Scale(GThread t, float[] a, P[] p) {
        int i = t.threadIdx.x;
        // 先加倍
        a[i] += Size; // 表\
        /* 一
           ソ */
        a[i] *= p[i].X; // 第1
        a[i] -= 1; // 😀??/
        Console.WriteLine("值{0}表", i);
        a[i] += "中"[0] + '文';
        GThread.InsertCode("a[0] += 1; /* 加*/ printf(\"中\"); // 加");
        a[i] /= 3;
    }
}
"""


def code_of(text):
    return re.sub(r'("(?:\\.|[^"\\\n])*")|//(?:\\\n|.)*|/\*(?s:.*?)\*/', lambda match: match[1] or "", text)


@pytest.mark.parametrize("line_directives", [False, True])
def test_no_character_takes_a_byte_of_the_code(translate_source, line_directives):
    cuda = translate_source(SOURCE, "核.cs", line_directives=line_directives).cuda
    assert "先加倍" in cuda
    assert code_of(cuda).isascii()
    # Whether a character's last byte starts a pair depends on the bytes before it, so assume that each does.
    as_double_bytes = re.sub(r"(?s)[^\x00-\x7f]+(?:[0-9]..|.)", "#", cuda)
    assert code_of(as_double_bytes) == code_of(cuda)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('puts("é//"); f(u"é", \'"\');', 'puts("\\303\\251//"); f(u"\\U000000E9", \'"\');'),
        ("x = 1; // C:\\", "x = 1; // C:\\ //"),
        ("#define A 1 \\\n + 2", "#define A 1 \\\n + 2"),
        ('puts(R"(é // é)");', 'puts(R"(é // é)");'),
    ],
)
def test_pasted_code_keeps_its_meaning(code, expected):
    assert pasted_code(code) == expected
