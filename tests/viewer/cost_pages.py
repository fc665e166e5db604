"""A small warehouse whose costs can be worked out by hand, and readers for the cost views."""

import csv
import json

from lineage_report import load
from lineage_report.report.html import render_page
from tests.viewer.driver import FRAMES

RELATION = "table_name,upstream\ndb.s.b,db.s.a\n"
FIVE_COLUMNS = "table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt\ndb.s.a,1,1,4,2\ndb.s.b,2,1,4,2\n"


def jobs_of(day):
    """(inputs, outputs, cost, status). A day costs 40, and 46 once revenue costs more."""
    jobs = [
        ("", "shop.raw.orders", 2),
        ("shop.raw.orders", "shop.mart.revenue", 10 if day < 3 else 16),
        ("shop.mart.revenue", "shop.mart.targets", 1),
        ("shop.mart.targets", "shop.mart.revenue", 1),
        ("shop.raw.orders", "shop.ml.features", 5),
        ("shop.ml.features", "shop.ml.scores", 7),
        ("", "shop.raw.backup", 1),
        *[("", "shop.mart.stock", 1)] * 8,
        ("shop.mart.revenue,shop.mart.stock", "", 4),
    ]
    return [*((*job, "SUCCEED") for job in jobs), ("", "", 1, "FAILED")]


def warehouse(folder, days=4, costs=True, **options):
    with (folder / "history.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["input_objects", "output_objects", "cru" if costs else "x", "status", "start_time"])
        writer.writerows([*job, f"2026-03-0{day} 12:00:00"] for day in range(1, 5) for job in jobs_of(day))
    (folder / "price.toml").write_text('price = 2\ncurrency = "USD"\n')
    return load(
        folder / "history.csv", days=days, until="2026-03-05", config=folder / "price.toml", **options
    )


def page_of(folder, lineage=None, **options):
    (lineage or warehouse(folder, **options)).write_html(folder / "report.html")
    return folder / "report.html"


def five_column_page(folder):
    (folder / "table_relation.csv").write_text(RELATION)
    (folder / "table_cost.csv").write_text(FIVE_COLUMNS)
    return page_of(folder, load(folder / "table_relation.csv", folder / "table_cost.csv"))


def viewer_page(folder):
    data = json.dumps({"relation": RELATION, "cost": FIVE_COLUMNS})
    page = render_page(None).replace("</body>", f"<script>window.LINEAGE_DATA = {data}</script></body>")
    (folder / "viewer.html").write_text(page, "utf-8")
    return folder / "viewer.html"


def region(report, name):
    return report.page.get_by_role("region", name=name, exact=True)


def tab(report, name):
    report.page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()


def rows(report):
    """The grid's rows: a table's full name, then its other cells."""
    report.page.locator(".grid-row").first.wait_for()
    report.page.evaluate(FRAMES)
    return report.page.locator(".grid-row").evaluate_all(
        """(rows) => rows.map((row) =>
             [...row.children].map((cell) => cell.querySelector(".row-name")?.title ?? cell.textContent))"""
    )


def names(report):
    return [row[0].rpartition(".")[2] for row in rows(report)]
