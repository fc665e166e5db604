import pytest

from lineage_report.sources.text import read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('"$( ' * 5000, "ascii"),
        ("select größe from müller", "cp1252"),
        *(
            ("select 金额 from 销售.明细", encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk")
        ),
    ],
    ids=lambda value: value[:10],
)
def test_text_reads_back_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "a.sql").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.sql") == text
