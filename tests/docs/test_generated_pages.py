from collections import Counter

from docs import generate


def test_the_generated_pages_are_current(golden):
    pages = generate.pages()
    assert {page.name for page in pages} == {"diagnostics.md", "library.md"}
    for page, text in pages.items():
        golden(text, page)


def test_each_diagnostic_code_is_used_once_and_explained():
    codes = generate.diagnostic_codes()
    assert [code for code, uses in Counter(code for code, _ in codes).items() if uses > 1] == []
    assert [code for code, meaning in codes if not meaning] == []
