"""Tags follow direct column edges, and `impact --tag` and `diff` say how far they have gone."""

import json
import random
from pathlib import Path

import pytest

from lineage_report import LineageError, load
from tests.tagged import load_tagged

SHOP = """
CREATE TABLE raw.people (id INT, email TEXT);
CREATE TABLE core.people AS SELECT id, LOWER(email) AS email FROM raw.people;
CREATE TABLE core.filtered AS SELECT id FROM raw.people WHERE email IS NOT NULL;
CREATE TABLE mart.safe AS SELECT SHA2(email) AS hashed FROM core.people;
CREATE TABLE mart.after_safe AS SELECT hashed FROM mart.safe;
COPY INTO 's3://out/crm' FROM (SELECT email FROM core.people);
"""
CONFIG = '[tags]\npii = ["raw.people.email"]\n[masked]\nPII = ["*.hashed"]\n'


def write(sql=SHOP, config=CONFIG, name="shop.sql"):
    Path(name).write_text(sql)
    Path("lineage-report.toml").write_text(f'dialect = "snowflake"\n{config}')
    return name


def inherited(lineage):
    columns = lineage.table_columns.dropna(subset="inherited_tags")
    return {f"{row.table_name}.{row.column_name}": row.inherited_tags for row in columns.itertuples()}


def reaching(lineage, reach, tag="pii"):
    frame = lineage.tag_impact(tag)
    return set(frame[frame["reach"] == reach]["table_name"].fillna("any"))


def test_a_tag_follows_values_to_exports_but_not_filters_or_masked_columns(read_csv):
    lineage = load(write())
    assert inherited(lineage) == {"core.people.email": "pii", "s3://out/crm.email": "pii"}
    lineage.export("out")
    assert sum(row["inherited_tags"] == "pii" for row in read_csv("out/columns.csv")) == 2
    assert reaching(lineage, "masked") == {"mart.safe", "mart.after_safe"}
    assert not reaching(lineage, "possible") | reaching(lineage, "gap")


@pytest.mark.parametrize(
    ("name", "value", "flows"),
    [
        ("pii", None, True),
        ("containsPII", None, True),
        ("tier", "confidential", True),
        ("nightly", None, False),
        ("pii", "false", False),
        ("non_pii", None, False),
    ],
)
def test_only_a_table_tag_that_classifies_data_is_inherited(name, value, flows):
    assert ("core.people.email" in inherited(load_tagged([("raw.people", None, name, value)]))) == flows


def test_impact_follows_any_table_tag_and_the_config_makes_it_inherited():
    tags = [("raw.people", None, "finance", None)]
    assert "core.people" in reaching(load_tagged(tags), "inherited", "FINANCE")
    Path("lineage-report.toml").write_text('[tags]\nfinance = ["raw.people.city"]')
    assert inherited(load_tagged(tags))["core.people.email"] == "finance"


def test_gaps_and_edges_without_columns_are_no_all_clear():
    Path("edges.csv").write_text(
        "table_name,upstream\nbi.copy,core.people\nbi.next,bi.copy\nbi.ok,mart.safe\n"
    )
    sql = SHOP + "CREATE TABLE mart.star AS SELECT * FROM core.people, raw.unknown;\nEXECUTE IMMEDIATE :text;"
    lineage = load(write(sql), "edges.csv")
    for each in (lineage, load(lineage.write_html("report.html"))):
        assert reaching(each, "possible") == {"bi.copy", "bi.next", "mart.star"}
        assert {"any", "core.people"} <= reaching(each, "gap")


def test_the_command_takes_sources_first_and_has_every_format(run):
    write(), Path("more.sql").write_text("CREATE TABLE x.y AS SELECT email FROM core.people")
    command = ("impact", "--tag", "pii", "shop.sql", "more.sql")
    assert "Reached in paths, topics and volumes (1)" in run(*command).stdout
    rows = json.loads(run(*command, "--format", "json").stdout)
    assert [row["upstream"] for row in rows if row["table_name"] == "x.y"] == ["core.people"]
    assert "x.y,email,table,pii,inherited,2" in run(*command, "--format", "csv").stdout
    assert run(*command, "--format", "mermaid").stdout.count("-->") == 3
    assert "--depth" in run(*command, "--depth", "1", status=2).stderr
    assert "--tag" in run("impact", status=2).stderr


def test_an_unknown_tag_gets_near_names_and_a_pattern_a_note():
    lineage = load(write(config='[tags]\ncontains_pii = ["*.email"]\n[masked]\npii = ["*.nothing"]'))
    with pytest.raises(LineageError, match="Did you mean contains_pii"):
        lineage.tag_impact("pii")
    assert any("[masked], on line 5" in note for note in lineage.about["notes"])


def test_a_hidden_table_is_not_named_but_what_a_column_inherits_from_it_is():
    config = '[tags]\npii = ["raw.people.email"]\n[masked]\npii = ["*.hashed"]\n'
    lineage = load(write(config=config), exclude="raw.*")
    assert inherited(lineage) == inherited(load("shop.sql"))
    text = lineage.to_html() + "".join(path.read_text() for path in lineage.export("out"))
    assert "raw.people" not in text + lineage.tag_impact("pii").to_csv()
    lineage.write_html("report.html")
    Path("lineage-report.toml").unlink()
    for each in (lineage, load("report.html")):
        assert reaching(each, "inherited") == {"core.people", "s3://out/crm"}
        assert not reaching(each, "tagged")


def test_a_tag_that_no_remaining_column_inherits_is_hidden():
    lineage = load(write(config='[tags]\nlayoffs = ["raw.people.email"]'), select="core.filtered")
    assert "layoffs" not in lineage.to_html()


def test_each_row_of_a_tag_ends_with_its_owner(run):
    write(config=f'{CONFIG}[owners]\ngrowth = ["core.*"]')
    rows = json.loads(run("impact", "--tag", "pii", "shop.sql", "--format", "json").stdout)
    assert {row["table_name"] for row in rows if row["owner"] == "growth"} == {"core.people"}


def test_diff_reports_a_tag_that_reaches_a_new_table(run):
    load(write()).write_html("old.html")
    write(SHOP.replace("SELECT id FROM", "SELECT id, email FROM"), name="new.sql")
    for old in ("shop.sql", "old.html"):
        found = json.loads(run("diff", old, "new.sql", "--format", "json").stdout)["tags_reached"]
        assert found == [
            {"tag": "pii", "table": "core.filtered", "columns": ["email"], "from": ["raw.people"]}
        ]
    for form in ("table", "markdown"):
        assert (
            "Tags that reach a new table (1)" in run("diff", "old.html", "new.sql", "--format", form).stdout
        )
    hidden = run("diff", "shop.sql", "new.sql", "--exclude", "raw.*").stdout
    assert "pii" in hidden
    assert "raw.people" not in hidden
    run("diff", "old.html", "shop.sql", "--exit-code")


def test_an_older_report_has_unknown_tags_and_not_none():
    lineage = load(write())
    Path("old.html").write_text(lineage.to_html().replace('"tag_flow":', '"other":', 1))
    changes = lineage.compare("old.html")
    assert changes.lists["tags_reached"] == []
    assert any("Tags are not compared" in note for note in changes.notes)


@pytest.mark.parametrize("seed", range(6))
def test_random_graphs_with_cycles_agree_with_a_plain_oracle(seed):
    chance = random.Random(seed)
    tables = [f"s.t{number}" for number in range(9)]
    columns = [f"{table}.{name}" for table in tables for name in "abc"]
    sql, edges = [f"CREATE TABLE {table} (a INT, b INT, c INT);" for table in tables], []
    for _ in range(40):
        upstream, column = chance.sample(columns, 2)
        sql.append(
            f"INSERT INTO {column[:-2]} ({column[-1]}) SELECT {upstream[-1]} FROM {upstream[:-2]} "
            f"WHERE {chance.choice('abc')} > 0;"
        )
        edges.append((upstream, column))
    tagged = {"red": chance.sample(columns, 3), "blue": [chance.choice(columns), chance.choice(tables)]}
    masked = {tag: chance.sample(columns, 2) for tag in tagged}
    config = "".join(
        f"[{section}]\n" + "".join(f"{tag} = {names}\n" for tag, names in entries.items())
        for section, entries in (("tags", tagged), ("masked", masked))
    )
    write("\n".join(sql), config)

    def carrying(tag, starts):
        found = {column for column in starts if {column, column[:-2]} & {*tagged[tag]}} - {*masked[tag]}
        for _ in edges:
            found |= {column for upstream, column in edges if upstream in found} - {*masked[tag]}
        return found

    for hidden in ([], chance.sample(tables, 3)):
        shown = [column for column in columns if column[:-2] not in hidden]
        expected = {
            (column, tag)
            for tag in tagged
            for column in carrying(tag, columns).intersection(shown).difference(tagged[tag])
        }
        lineage = load("shop.sql", exclude=hidden)
        Path("empty.toml").touch()
        for each in (lineage, load(lineage.write_html("report.html"), config="empty.toml")):
            rows = list(each.inherited_tags.fillna("").itertuples())
            assert {(f"{row.table_name}.{row.column_name}", row.name) for row in rows} == expected
            for row in rows:
                step = (f"{row.upstream}.{row.upstream_column}", f"{row.table_name}.{row.column_name}")
                assert step in edges or row.through_hidden or row.table_name in tagged[row.name]


PROPERTIES = """
sources:
  - name: raw
    tags: [loaded]
    meta: {gdpr: true}
    tables:
      - name: people
        tags: crm
        columns:
          - {name: email, meta: {contains_pii: true, steward: Ann}}
          - {name: id, config: {tags: [key], meta: {contains_pii: false}}}
models:
  - name: people
    meta: {sensitivity: high}
    config: {tags: [from_yaml], meta: {certified: true}}
"""


def test_an_uncompiled_dbt_project_adds_up_tags_and_flags():
    Path("shop/models").mkdir(parents=True)
    Path("shop/dbt_project.yml").write_text(
        "name: shop\nmodels:\n  +tags: nightly\n  shop:\n    +tags: [daily]\n    +meta: {audited: true}\n"
    )
    Path("shop/models/properties.yml").write_text(PROPERTIES)
    Path("shop/models/people.sql").write_text(
        "{{ config(tags=['inline']) }} select email from {{ source('raw', 'people') }}"
    )
    Path("shop/models/report.sql").write_text("select email from {{ ref('people') }}")
    lineage = load("shop", dialect="duckdb")
    assert set(lineage.tables["tags"]) == {
        "crm;gdpr;loaded",
        "audited;certified;daily;from_yaml;inline;nightly;sensitivity=high",
        "audited;daily;nightly",
    }
    assert set(lineage.table_columns["tags"].dropna()) == {"contains_pii", "key"}
    (found,) = (tags for column, tags in inherited(lineage).items() if column.endswith("report.email"))
    assert found == "contains_pii;gdpr;sensitivity=high"


def test_a_manifest_gives_tags_and_flags():
    node = {
        "resource_type": "model",
        "name": "people",
        "schema": "core",
        "tags": ["nightly"],
        "config": {"meta": {"contains_pii": True}},
        "columns": {"email": {"tags": ["contact"], "meta": {"masked": False}}},
    }
    metadata = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}
    Path("manifest.json").write_text(json.dumps({"metadata": metadata, "nodes": {"model.a.people": node}}))
    assert list(load("manifest.json").tags["name"]) == ["contains_pii", "nightly", "contact"]


def test_the_sample_has_personal_data_a_masked_column_and_an_export():
    lineage = load(sample=True, days=7)
    assert "VOLUME.retail.report.crm_export" in reaching(lineage, "inherited")
    assert reaching(lineage, "masked") == {"retail.mart.cohorts"}
