"""The text of a site's index, in English and Simplified Chinese.

"{s}" is the English plural ending of `count`. The index is written in English, and assets/site-index.js then
fills the same templates in the reader's language.
"""

import json
from typing import Any

from markupsafe import Markup

from lineage_report.report.formats import readable_number

ENGLISH = {
    "title": "Lineage reports",
    "jobs": "{count} job{s} · times in UTC",
    "runs": "{count} run{s} · last on {time}",
    "switch_theme": "Switch theme",
    "trend_picture": "Cost over the last {count} runs",
    "per_day": "a day",
    "per_day_in_money": "a day, about {amount} {currency}",
    "unit": "{unit}",
    "dml_unit": "{unit} (DML only)",
    "open_latest": "Open latest",
    "run": "Run",
    "window": "Window",
    "tables": "Tables",
    "cost": "Cost a day",
    "trend": "Trend",
    "trend_definition": "Cost against the run below",
    "gaps": "Gaps",
    "gaps_definition": "What could not be known from the SQL",
    "health": "Health",
    "changes": "What changed",
    "unknown": "The sources cannot tell",
    "count": "{count}",
    "amount": "{amount}",
    "time": "{time}",
    "percent": "{percent}",
    "days": "{count} day{s}",
    "until": "to {time}",
    "failing": "{count} failing",
    "late": "{count} late",
    "stale": "{count} stale",
    "healthy": "No problems",
    "tables_added": "+{count} table{s}",
    "tables_removed": "−{count} table{s}",
    "tables_modified": "{count} table{s} modified",
    "tables_not_compared": "{count} table{s} not compared",
    "edges_added": "+{count} edge{s}",
    "edges_removed": "−{count} edge{s}",
    "columns_added": "+{count} column{s}",
    "columns_removed": "−{count} column{s}",
    "columns_modified": "{count} column{s} modified",
    "column_edges_added": "+{count} column edge{s}",
    "column_edges_removed": "−{count} column edge{s}",
    "same": "Same lineage",
    "not_compared": "Not compared",
}

CHINESE = {
    "title": "血缘报告",
    "jobs": "{count} 个作业 · 时间均为 UTC",
    "runs": "{count} 次运行 · 最近一次：{time}",
    "switch_theme": "切换主题",
    "trend_picture": "最近 {count} 次运行的成本",
    "per_day": "每天",
    "per_day_in_money": "每天，约 {amount} {currency}",
    "unit": "{unit}",
    "dml_unit": "{unit}（仅 DML）",
    "open_latest": "打开最新报告",
    "run": "运行时间",
    "window": "时间范围",
    "tables": "表",
    "cost": "每日成本",
    "trend": "趋势",
    "trend_definition": "与上一次运行相比的成本变化",
    "gaps": "缺口",
    "gaps_definition": "无法从 SQL 中确定的内容",
    "health": "健康状况",
    "changes": "变更",
    "unknown": "数据源中没有此信息",
    "count": "{count}",
    "amount": "{amount}",
    "time": "{time}",
    "percent": "{percent}",
    "days": "{count} 天",
    "until": "截至 {time}",
    "failing": "{count} 张失败",
    "late": "{count} 张延迟",
    "stale": "{count} 张过期",
    "healthy": "无异常",
    "tables_added": "+{count} 张表",
    "tables_removed": "−{count} 张表",
    "tables_modified": "{count} 张表有修改",
    "tables_not_compared": "{count} 张表未比较",
    "edges_added": "+{count} 条依赖",
    "edges_removed": "−{count} 条依赖",
    "columns_added": "+{count} 个字段",
    "columns_removed": "−{count} 个字段",
    "columns_modified": "{count} 个字段有修改",
    "column_edges_added": "+{count} 条字段依赖",
    "column_edges_removed": "−{count} 条字段依赖",
    "same": "血缘无变化",
    "not_compared": "未比较",
}

CATALOGS = {"en": ENGLISH, "zh": CHINESE}


def text(key: str, **values: Any) -> Markup:
    """An element with the English text, and with what the page's script needs to translate it."""
    return Markup('<span data-text="{}">{}</span>').format(json.dumps([key, values]), _english(key, values))


def attribute(name: str, key: str, **values: Any) -> Markup:
    """Like `text`, for an attribute such as `title`."""
    return Markup('{}="{}" data-text="{}"').format(
        name, _english(key, values), json.dumps([key, values, name])
    )


def _english(key: str, values: dict[str, Any]) -> str:
    written = {name: _written(name, value) for name, value in values.items()}
    return ENGLISH[key].format(**written, s="" if values.get("count") == 1 else "s")


def _written(name: str, value: Any) -> str:
    match name:
        case "count":
            return f"{value:,}"
        case "amount":
            return readable_number(value)
        case "time":
            return str(value[:16].replace("T", " "))
        case "percent":
            return f"{value:+}%".replace("-", "−") if value else "0%"
    return str(value)
