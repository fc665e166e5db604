"""Events are made, and exports checked, with the official client's classes."""

import gzip
import json
from pathlib import Path
from uuid import UUID

import pytest
from openlineage.client import event_v2 as ol
from openlineage.client.facet_v2 import column_lineage_dataset as cl
from openlineage.client.facet_v2 import dataset_type_dataset, schema_dataset, sql_job, symlinks_dataset
from openlineage.client.serde import Serde

from lineage_report import LineageError, load
from lineage_report.sources.openlineage.names import table_of

PG = "postgres://db.example.com:5432"


def event(run, inputs=(), outputs=(), state="COMPLETE", day=10, sql=None):
    def datasets(kind, given):
        parts = [(PG, each) if isinstance(each, str) else each for each in given]
        return [kind(namespace, name, facets=dict(*facets)) for namespace, name, *facets in parts]

    return Serde.to_json(
        ol.RunEvent(
            eventTime=f"2026-12-{day:02}T08:00:00+08:00",
            eventType=ol.RunState(state),
            run=ol.Run(str(UUID(int=run))),
            job=ol.Job("jobs", f"job {run}", {"sql": sql_job.SQLJobFacet(sql)} if sql else {}),
            inputs=datasets(ol.InputDataset, inputs),
            outputs=datasets(ol.OutputDataset, outputs),
        )
    )


def read(*events, **options):
    Path("events.jsonl").write_text("\n".join(events))
    return load("events.jsonl", **options)


def rows(frame, width=2):
    return {row[:width] for row in frame.itertuples(index=False, name=None)}


def lineage_facet(**columns):
    fields = {
        column: cl.Fields([cl.InputField(*each[:3], [cl.Transformation(*each[3:])]) for each in inputs])
        for column, inputs in columns.items()
    }
    return {"columnLineage": cl.ColumnLineageDatasetFacet(fields)}


def test_events_merge_by_run_in_any_order_and_failed_runs_keep_their_edges():
    events = [
        event(1, ["d.s.a"], state="START"),
        event(1, outputs=["d.s.b"]),
        event(2, ["d.s.a"], ["d.s.c"], "START"),
        event(2, state="FAIL"),
    ]
    assert (
        rows(read(*events).relations)
        == rows(read(*events[::-1]).relations)
        == {("d.s.b", "d.s.a"), ("d.s.c", "d.s.a")}
    )
    assert read(*events).snapshot().failing == {("d.s.a", "d.s.c")}
    assert not read(*events, event(3, ["d.s.a"], ["d.s.c"])).snapshot().failing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["e.json", "e.json.gz"])
def test_every_layout_gives_the_same_graph(name, encoding):
    events = [json.loads(event(number, ["a"], [f"表{number}"])) for number in range(2)]
    pretty = "\n".join(json.dumps(each, indent=2) for each in events)
    for text in (json.dumps(events * 400), pretty, ",\r\n\r\n".join(map(json.dumps, events))):
        Path(name).write_bytes((gzip.compress if name.endswith("gz") else bytes)(text.encode(encoding)))
        assert rows(load(name).relations) == {("表0", "a"), ("表1", "a")}


def test_the_window_is_respected():
    events = [event(day, ["a"], [f"t{day}"], day=day) for day in (1, 5, 10)]
    assert read(*events).edge_count == 3
    assert set(read(*events, days=7).relations.table_name) == {"t5", "t10"}
    assert set(read(*events, days=2, until="2026-12-06").relations.table_name) == {"t5"}


def test_damaged_lines_are_gaps_and_a_damaged_array_is_an_error():
    whole = event(1, ["a"], ["b"])
    lineage = read(whole[:50], whole, "7", whole.replace('"a"', "5"), "{}")
    assert (lineage.edge_count, sorted(lineage.gaps.line)) == (1, [1, 3, 4, 5])
    with pytest.raises(LineageError, match="starts on line 2 is not valid JSON"):
        read(f"[{whole},", whole[:50])


def test_column_lineage_follows_symlinks_and_tells_outputs_apart():
    link = symlinks_dataset.Identifier("hive://meta:9083", "s.raw", "TABLE")
    path = ("s3a://lake", "raw")
    facet = lineage_facet(y=[(*path, "x", "DIRECT"), (*path, "k", "INDIRECT", "FILTER")])
    other = lineage_facet(z=[("kafka://broker:9092", "clicks", "v", "DIRECT")])
    inputs = [(*path, {"symlinks": symlinks_dataset.SymlinksDatasetFacet([link])})]
    lineage = read(event(1, inputs, [(PG, "d.s.t", facet), ("s3://lake", "/out/", other)]))
    assert rows(lineage.relations) == {("d.s.t", "s.raw"), ("s3://lake/out", "KAFKA.clicks")}
    assert rows(lineage.columns, 5) == {
        ("d.s.t", "y", "s.raw", "x", "direct"),
        ("d.s.t", "", "s.raw", "k", "indirect"),
        ("s3://lake/out", "z", "KAFKA.clicks", "v", "direct"),
    }


@pytest.mark.parametrize("start", ["insert into s.b ", ""])
def test_sql_gives_columns_with_the_schema_facet_as_catalog(start):
    schema = {"schema": schema_dataset.SchemaDatasetFacet([schema_dataset.SchemaDatasetFacetFields("x")])}
    lineage = read(
        event(1, [(PG, "d.s.a", schema)], ["d.s.b"], sql=f"{start}select * from s.a where x = 'private'"),
        event(2, [("mysql://other:3306", "m.t")], ["d.s.a"]),
    )
    assert ("d.s.b", "x", "d.s.a", "x", "direct") in rows(lineage.columns, 5)
    assert "private" not in str(lineage._store.records("from statements"))


def test_one_name_in_two_systems_is_two_tables():
    lineage = read(event(1, [("mysql://other:3306", "s.t")], ["s.t"]))
    assert rows(lineage.relations) == {("postgres:s.t", "mysql:s.t")}


@pytest.mark.parametrize(
    ("namespace", "name", "table"),
    [
        ("postgresql://me:secret@Host:5432?password=secret", "D.S.T", ("postgres@host:5432", "d.s.t")),
        ("bigquery", "p.d.t", ("bigquery", "p.d.t")),
        ("s3://key:secret@lake", "a/B", ("", "s3://lake/a/B")),
        ("abfss://box@account.example.com", "/a", ("", "abfss://box@account.example.com/a")),
        ("file", "/home/someone/a.csv", ("", "/home/someone/a.csv")),
        ("file", "/data/a.csv", ("", "/data/a.csv")),
    ],
)
def test_namespaces(namespace, name, table):
    assert table_of(namespace, name) == table


def test_an_export_fits_the_official_classes_and_reads_back(run, history):
    Path("etl.sql").write_text(
        "create table s.b as select x + 1 as y, count(*) as n from s.a where k > 0 group by 1;"
        "create view s.v as select case when n > 1 then y end as z from s.b; update s.b set y = n;"
        "create table s.alone (x int)"
    )
    sources = ["etl.sql", history([("s.q_$kafka$_1", "s.a", 1)])]
    run("export", *sources, "--out", "out", "--openlineage")
    before, after = load(*sources), load("out/openlineage.jsonl")
    assert rows(after.relations) == rows(before.relations) != set()
    assert rows(after.columns, 6) == rows(before.columns, 6) != set()
    assert rows(after.tables) == rows(before.tables)

    kinds = set()
    for line in Path("out/openlineage.jsonl").read_text().splitlines():
        written = json.loads(line)
        kinds.add(kind := written["schemaURL"].rpartition("/")[2])
        assert json.loads(Serde.to_json(official_event(kind, written))) | {"inputs": []} == filled(written)
    assert kinds == {"RunEvent", "JobEvent", "DatasetEvent"}


def filled(written):
    """The client writes an empty object for the facets that are left out."""
    parts = {key: {"facets": {}} | written[key] for key in ("run", "job") if key in written}
    outputs = {"outputs": [each | {"outputFacets": {}} for each in written["outputs"]]} if parts else {}
    return written | parts | outputs | {"inputs": []}


def official_event(kind, written):
    common = {"eventTime": written["eventTime"], "producer": written["producer"]}
    if kind == "DatasetEvent":
        return ol.DatasetEvent(**common, dataset=official_dataset(ol.StaticDataset, written["dataset"]))
    if kind == "RunEvent":
        common |= {"run": ol.Run(**written["run"]), "eventType": ol.RunState(written["eventType"])}
    return getattr(ol, kind)(
        **common,
        job=ol.Job(**written["job"]),
        inputs=[ol.InputDataset(**each) for each in written["inputs"]],
        outputs=[official_dataset(ol.OutputDataset, each) for each in written["outputs"]],
    )


def official_dataset(kind, written):
    def inputs(given):
        steps = [[cl.Transformation(**step) for step in each["transformations"]] for each in given]
        return [
            cl.InputField(**each | {"transformations": made}) for each, made in zip(given, steps, strict=True)
        ]

    facets = {}
    for key, facet in written["facets"].items():
        producer = facet["_producer"]
        if key == "columnLineage":
            fields = {name: cl.Fields(inputs(each["inputFields"])) for name, each in facet["fields"].items()}
            facets[key] = cl.ColumnLineageDatasetFacet(fields, inputs(facet["dataset"]), producer=producer)
        elif key == "schema":
            fields = [
                schema_dataset.SchemaDatasetFacetFields(**each, fields=None) for each in facet["fields"]
            ]
            facets[key] = schema_dataset.SchemaDatasetFacet(fields, producer=producer)
        else:
            facets[key] = dataset_type_dataset.DatasetTypeDatasetFacet(facet[key], producer=producer)
    return kind(written["namespace"], written["name"], facets=facets)


def changed(text, job_facets=None, **output_facets):
    """For facets that not every release of the client has a class for."""
    parsed = json.loads(text)
    parsed["job"].setdefault("facets", {}).update(job_facets or {})
    if output_facets:
        parsed["outputs"][-1].setdefault("facets", {}).update(output_facets)
    return json.dumps(parsed)


def dataset(name, **more):
    return {"namespace": PG, "name": name, "type": "DATASET", **more}


def with_columns(name, *columns):
    fields = [schema_dataset.SchemaDatasetFacetFields(column) for column in columns]
    return PG, name, {"schema": schema_dataset.SchemaDatasetFacet(fields)}


@pytest.mark.parametrize(
    ("namespace", "alias"),
    [("kafka://b:9092", "hive.db.src"), ("s3://lake", "default_catalog.default_database.src")],
)
def test_a_jobs_own_name_for_a_source_joins_nothing(namespace, alias):
    link = {
        "symlinks": symlinks_dataset.SymlinksDatasetFacet(
            [symlinks_dataset.Identifier(namespace, alias, "TABLE")]
        )
    }
    lineage = read(
        event(1, [(namespace, "orders", link)], ["a"]), event(2, [(namespace, "clicks", link)], ["b"])
    )
    assert {(table, upstream[-6:]) for table, upstream in rows(lineage.relations)} == {
        ("a", "orders"),
        ("b", "clicks"),
    }


def test_topics_are_told_apart_by_cluster():
    schema = with_columns("", "id")[2]
    lineage = read(
        event(1, [("kafka://eu1:9092,eu2:9092", "orders", schema)], [("kafka://us:9092", "orders")]),
        event(2, [("kafka://EU2", "orders"), ("kafka://us:9092", "clicks")], ["t"]),
    )
    europe = "KAFKA.kafka@eu1:9092:orders"
    assert rows(lineage.relations) == {
        ("KAFKA.kafka@us:9092:orders", europe),
        ("t", europe),
        ("t", "KAFKA.clicks"),
    }
    assert lineage.table_count == 4


@pytest.mark.parametrize(
    ("kind", "states", "is_failing"),
    [
        ("STREAMING", ["RUNNING", "ABORT"], False),
        ("STREAMING", ["RUNNING", "FAIL"], False),
        ("STREAMING", ["START", "FAIL"], True),
        ("BATCH", ["RUNNING", "ABORT"], True),
    ],
)
def test_a_stream_that_ran_is_not_failing(kind, states, is_failing):
    events = [
        changed(event(1, ["a"], ["b"], state), {"jobType": {"processingType": kind}}) for state in states
    ]
    for ordered in (events, events[::-1]):
        assert read(*ordered).snapshot().failing == ({("a", "b")} if is_failing else set())


def test_a_stream_is_in_the_window_until_it_ends():
    stream = changed(event(1, ["a"], ["b"], "RUNNING", day=1), {"jobType": {"processingType": "STREAMING"}})
    events = [stream, event(2, ["x"], ["y"], day=20)]
    assert set(read(*events, days=7).relations.table_name) == {"b", "y"}
    assert set(read(*events, event(1, state="ABORT", day=2), days=7).relations.table_name) == {"y"}


@pytest.mark.parametrize("sign", ["none", "dbt", "sql", "column lineage", "writer"])
def test_a_schema_facet_that_may_be_partial_leaves_a_gap_at_a_star(sign):
    star = event(1, [with_columns("d.s.a", "id")], ["d.s.b"], sql="select * from d.s.a")
    lineage = read(
        *{
            "none": [star],
            "dbt": [changed(star, {"jobType": {"integration": "DBT"}})],
            "sql": [star, event(2, ["d.s.a"], ["d.s.c"], sql="select n from d.s.a")],
            "column lineage": [
                star,
                event(2, [], [(PG, "d.s.c", lineage_facet(n=[(PG, "d.s.a", "n", "DIRECT")]))]),
            ],
            "writer": [star, event(2, [], [with_columns("d.s.a", "id", "n")], day=9)],
        }[sign]
    )
    assert ("d.s.b", "id", "d.s.a", "id") in rows(lineage.columns, 4)
    assert (("d.s.c", "n", "d.s.a", "n") in rows(lineage.columns, 4)) == (sign in ("sql", "column lineage"))
    assert len(lineage.gaps) == (sign != "none")


def test_a_rename_continues_the_chain_of_tables_and_columns():
    change = {"lifecycleStateChange": "RENAME", "previousIdentifier": {"namespace": PG, "name": "tmp"}}
    lineage = read(
        event(1, ["src"], [(PG, "tmp", lineage_facet(y=[(PG, "src", "x", "DIRECT")]))]),
        changed(event(2, [], ["final"]), lifecycleStateChange=change),
    )
    assert rows(lineage.relations) == {("tmp", "src"), ("final", "tmp")}
    assert rows(lineage.columns, 4) == {("tmp", "y", "src", "x"), ("final", "y", "tmp", "y")}
    one_run = changed(event(1, ["src"], ["tmp", "final"]), lifecycleStateChange=change)
    assert rows(read(one_run).relations) == rows(lineage.relations)


def test_the_lineage_facet_of_a_job_names_the_pairs():
    entries = [
        dataset("x", fields={"n": {"inputs": [dataset("a", field="m")]}}, inputs=[dataset("a", field="k")]),
        dataset("y", inputs=[{"type": "JOB"}]),
        {"type": "JOB", "inputs": [dataset("b"), {"type": "JOB"}]},
        dataset("z", inputs=[]),
        dataset("unlisted", inputs=[dataset("c")]),
    ]
    lineage = read(changed(event(1, ["a", "b"], ["x", "y", "z"]), {"lineage": {"entries": entries}}))
    assert rows(lineage.relations) == {("x", "a"), ("y", "b"), ("unlisted", "c")}
    assert rows(lineage.columns, 5) == {("x", "n", "a", "m", "direct"), ("x", "", "a", "k", "indirect")}


def test_the_lineage_facet_of_a_dataset_needs_no_job():
    facets = {"lineage": {"fields": {"n": {"inputs": [dataset("a", field="m")]}}}}
    lineage = read(json.dumps({"eventTime": "2026-12-01T00:00:00Z", "dataset": dataset("v", facets=facets)}))
    assert rows(lineage.relations) == {("v", "a")}
    assert rows(lineage.columns, 4) == {("v", "n", "a", "m")}


def _wide_events(form):
    inputs, outputs = (
        [{"namespace": "postgres://db", "name": f"{side}{n}"} for n in range(1001)] for side in "io"
    )
    event = {
        "eventTime": "2026-12-01T08:00:00Z",
        "run": {"runId": "1"},
        "job": {"namespace": "n", "name": "wide"},
    }
    if form == "one event":
        return [event | {"inputs": inputs, "outputs": outputs}]
    if form == "a run's events":
        return [
            event | {"inputs": [read], "outputs": [written]}
            for read, written in zip(inputs, outputs, strict=True)
        ]
    from_job = {"inputs": [{"type": "JOB"}]}
    fed = [each | from_job for each in outputs]
    if form == "columns of a facet":
        fed = [outputs[0] | {"fields": {f"c{n}": from_job for n in range(1001)}}]
    facets = {"lineage": {"entries": [{"type": "JOB", "inputs": inputs}, *fed]}}
    return [event | {"job": event["job"] | {"facets": facets}}]


@pytest.mark.parametrize("form", ["one event", "a run's events", "tables of a facet", "columns of a facet"])
def test_a_run_with_too_many_edges_is_refused(form):
    Path("wide.jsonl").write_text("\n".join(map(json.dumps, _wide_events(form))))
    with pytest.raises(LineageError, match=r"1,002,001 edges, and the limit is 1,000,000.*events of wide"):
        load("wide.jsonl")
