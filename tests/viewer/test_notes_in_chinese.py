"""Every sentence that Python puts in a page has a Chinese translation."""

import re
from pathlib import Path

import pytest

import lineage_report
from lineage_report import load
from lineage_report.report.bundle import bundle_script
from lineage_report.resources import ASSETS
from tests.python_sentences import sentences

CHINESE = re.compile("[\u4e00-\u9fff]")

# Python fills these with words from elsewhere, so each is checked through an example.
EXAMPLES = {
    "the 7": "the dbt project shop",
    "the 7 in 7": "the DataX jobs in a.json",
    "column 7 7": "column a is ambiguous: it may come from s.a or s.b",
    "7 So the window ends at 7 UTC.": "Snowflake's 7 lags by up to 7 h. So the window ends at 7 UTC.",
    "Snowflake's 7 lags by up to 7 h.": "Snowflake's 7 lags by up to 7 h. So the window ends at 7 UTC.",
    **{
        start: f"{start} $day, whose value the script does not fix"
        for start in ("Part of the SQL comes from", "A table is named by", "A column is named by")
    },
}
# How a history file recognizes its feed.
NOT_IN_A_PAGE = {"Databricks exports with times in 7"}


@pytest.fixture(scope="module")
def translate(browser):
    context = browser.new_context(locale="zh-CN")
    page = context.new_page()
    script = bundle_script(ASSETS, "core/text.js").replace("const $modules = {}", "window.$modules = {}", 1)
    page.add_script_tag(content=script)
    yield lambda *texts: page.evaluate(
        "(texts) => texts.map($modules['core/text.js'].localized)", list(texts)
    )
    context.close()


def test_every_note_and_gap_reason_in_the_source_is_translated(translate):
    found = sentences(Path(lineage_report.__file__).parent)
    assert len(found) > 250
    texts = {EXAMPLES.get(text, text): place for text, place in found.items() if text not in NOT_IN_A_PAGE}
    missing = [
        f"{place}: {text}"
        for (text, place), chinese in zip(texts.items(), translate(*texts), strict=True)
        if not CHINESE.search(chinese)
    ]
    assert not missing, "Add these to assets/text/zh/notes.js:\n" + "\n".join(missing)


def test_a_new_note_or_reason_is_found(tmp_path):
    (tmp_path / "reader.py").write_text(
        "def read(store, scope, count, name):\n"
        '    store.notes.append(f\'{count} row{"s" if count else ""} skipped.\')\n'
        "    scope.gap(f'column {name} is odd')\n"
        "    raise LineageError('This only stops the run.')\n"
    )
    assert set(sentences(tmp_path)) == {"7 rows skipped.", "7 row skipped.", "column 7 is odd"}


def test_what_real_reports_say_is_translated(translate):
    texts = []
    for lineage in (load(sample=True, days=7), load(Path(__file__).parents[2] / "sample_data/repository")):
        # The findings are chosen when the page is written.
        lineage.to_html()
        about = lineage.about
        texts += [about["scope"], *about["notes"], *lineage.gaps.reason]
        texts += [each[key] for each in about.get("findings", ()) for key in ("title", "summary", "detail")]
    assert len(texts) > 10
    assert [text for text in translate(*texts) if not CHINESE.search(text)] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (
            "is failing: last job failed 19 hours ago; last write 3 days ago; usually daily",
            "已失败：最近一次作业在 19 小时前失败；上次写入在 3 天前；通常每天一次",
        ),
        ("1 breakage, 2 column edges removed", "1 处破坏性变更，删除 2 条字段依赖"),
        ("1,200 tables, 4.50 CRU/day", "1,200 张表，4.50 CRU/天"),
        ("the jobs in a.csv; the SQL in 12 files under etl/", "a.csv 中的作业；etl/ 下的 12 个文件 中的 SQL"),
        (
            "In a hook: The template cannot be rendered: it runs for too long",
            "在 hook 中：模板无法渲染：运行时间过长",
        ),
        (
            "Skipped 3 files that were not read as a source: 2 .md, 1 with no ending; "
            "1 Python file of tests. Files that fit no source: a.csv, b.csv. "
            "Name an ignored or test file, or its folder, to read it.",
            "已跳过 3 个未作为数据源读取的文件：2 个 .md，1 个无扩展名；1 个 Python 测试文件。"
            "不属于任何数据源的文件：a.csv, b.csv。"
            "如需读取被忽略的文件或测试文件，请直接指定该文件或其目录。",
        ),
        ("column report is not in $& {name}", "字段 report 不在 $& {name} 中"),
        ("A sentence of a later version, 2 tables", "A sentence of a later version, 2 tables"),
    ],
)
def test_parts_are_translated_and_names_are_kept(translate, english, chinese):
    assert translate(english) == [chinese]


def test_nesting_is_followed_only_so_far(translate):
    (chinese,) = translate("In a hook: " * 50_000 + "The model has no SQL")
    assert chinese.count("在 hook 中") == 7 and chinese.endswith("The model has no SQL")
