from lineage_report import load
from lineage_report.report import daily_part


def test_daily_costs_are_listed_by_table_and_day_with_three_digits(history):
    jobs = [("a.b", 1, 1234.5), ("a.b", 2, 0.125), ("a.b", 2, 1), ("a.c", 1, ""), ("a.c", 2, 0.00012344)]
    rows = [("a.a", table, cost, {"start_time": f"2026-12-0{day} 00:00:00"}) for table, day, cost in jobs]
    lineage = load(history(rows), days=2, until="2026-12-03")
    cells = daily_part._daily_cells(lineage._store, lineage.window.whole_days())
    assert cells == ["0", "0", "1230.0", "1.13", "null", "0.000123"]
