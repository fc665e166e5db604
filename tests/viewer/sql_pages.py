"""Pages built from SQL files."""

from lineage_report import load

SHOP = {
    "1_tables.sql": """
CREATE TABLE raw.orders (id INT, price INT, quantity INT, status TEXT);
CREATE TABLE raw.rates (id INT, rate INT);
""",
    "2_sales.sql": """-- Nightly.

CREATE TABLE core.sales AS
SELECT o.id, o.price * o.quantity AS amount
FROM raw.orders o
WHERE o.status = 'hunter2';

CREATE VIEW mart.revenue AS SELECT SUM(amount) AS total FROM core.sales;

INSERT INTO mart.board SELECT total AS headline FROM mart.revenue;
""",
    "3_copy.sql": "\nINSERT INTO mart.copied SELECT * FROM outside.unknown;\n",
}


def sql_page(folder, files, *other_sources, dialect="postgres", **options):
    (folder / "sql").mkdir()
    for name, text in files.items():
        (folder / "sql" / name).write_text(text, encoding="utf-8")
    lineage = load(folder / "sql", *other_sources, dialect=dialect, **options)
    return lineage.write_html(folder / "report.html")


def click_edge(report, source, target):
    """Clicks just left of the target's card, which must be level with the source's."""
    (_, y), (x, level) = report.point(source), report.point(target)
    assert y == level
    report.page.mouse.click(x - 40, y + 7)
    return report.page.get_by_role("dialog")
