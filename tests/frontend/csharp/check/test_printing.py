"""What `Console` prints. The expected text is .NET's, except for the printf style, which is CUDAfy's."""

import translator

CASES = {
    'Console.WriteLine("{1} {0,4}|{0,-4}|{0:D3} {{{2:F1}}}", n, big, x);': "5000000000    7|7   |007 {2.5}",
    'Console.WriteLine($"{n:X2} {x:0.00} {n > 1} 100%");': "07 2.50 True 100%",
    'Console.WriteLine(n + 1 + " then " + n + 1 + (char)(n + 58));': "8 then 71A",
    'Console.WriteLine("{0} {0} {1}", n++, (uint)-n);': "7 7 4294967288",
    'Console.WriteLine("%d %5.2f %d %s %x", n, x, big, "text", (sbyte)-n);': "8  2.50 5000000000 text f8",
    'Debug.WriteLineIf(n < 0, "never"); Debug.WriteLineIf(n > 0, "%d"); Console.Write(x);': "%d\n2.5",
}


def test_formats(backend, source_file, capfd):
    body = "\n".join(CASES)
    source = f"using System.Diagnostics; class K {{ [Cudafy] static void P(int n, long big, float x) {{ {body} }} }}"
    translator.load(source_file(source), backend=backend).P[1, 1](7, 5_000_000_000, 2.5)
    assert capfd.readouterr().out == "\n".join(CASES.values())
