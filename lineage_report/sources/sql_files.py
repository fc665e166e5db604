"""`.sql` files."""

from pathlib import Path

from lineage_report.options import Options
from lineage_report.sources.text import files_label, public_path, read_text
from lineage_report.store import PendingScript, Source, Store


def read(store: Store, paths: list[Path], options: Options) -> None:
    label = files_label(paths)
    source = store.add(Source("SQL files", label, scope=f"the SQL in {label}"))
    store.scripts += [PendingScript(source, read_text(path), public_path(path)) for path in paths]
