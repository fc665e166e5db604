"""Reads a built report's tags, with what is needed to pass them on to the same columns again."""

from lineage_report.page_format import BuiltReport, rows_of
from lineage_report.store.rows import TagRow


def report_tags(report: BuiltReport, source: int) -> list[TagRow]:
    flow = report.part("tag_flow")
    data_tags = {
        (report.names[table], None, name, value)
        for table, name, value in rows_of(flow.get("data_tags") or {}, "tables", "names", "values")
    }
    rows = [TagRow(source, *tag, kind="data" if tag in data_tags else None) for tag in report.tags()]
    columns = report.columns() if flow else []
    for index, name in rows_of(flow.get("masked") or {}, "columns", "names"):
        table, column = columns[index]
        rows.append(TagRow(source, table, column, name, kind="masked"))
    # The report has no edges through the tables that it leaves out, so such tags cannot be followed again.
    keys = ("columns", "names", "values", "previous", "through_hidden", "origins")
    for index, name, value, previous, through_hidden, origin in rows_of(flow.get("inherited") or {}, *keys):
        if through_hidden or origin is None:
            table, column = columns[index]
            row = TagRow(source, table, column, name, value, kind="withheld")
            if previous is not None:
                upstream, upstream_column = columns[previous]
                row = row._replace(kind="passed", upstream=upstream, upstream_column=upstream_column)
            rows.append(row)
    return rows
