{%- macro failed(status="status") -%}
coalesce({{ matches("upper(%s)" % status, failure_words) }} and upper(trim({{ status }})) not like 'SUCC%', false)
{%- endmacro -%}

{%- macro unfinished(status="status") -%}
(coalesce(upper(trim({{ status }})), '') in ({{ unfinished_statuses | map("text") | join(", ") }}) and not {{ failed(status) }})
{%- endmacro -%}

{%- macro compaction() -%}
coalesce(upper(trim(job_type)), '') = 'COMPACTION_JOB'
{%- endmacro -%}

{%- macro job_flags() -%}
case when {{ failed() }} then 1 else 0 end as is_failed,
  case when {{ unfinished() }} then 1 else 0 end as is_unfinished,
  case when {{ compaction() }} then 1 else 0 end as is_compaction
{%- endmacro -%}

{#- Overhead has a cost, but is no job. Counts are doubles, which add up faster than DuckDB's 128-bit sums. -#}
{%- macro job_totals(has_overhead) -%}
{%- macro only_jobs(value) -%}
{{ "case when job_type <> 'OVERHEAD' then %s end" % value if has_overhead else value }}
{%- endmacro -%}
cast(count({{ only_jobs("1") }}) as double) as jobs,
  cast(count({{ only_jobs("1") }}) - count({{ only_jobs("cost") }}) as double) as unpriced,
  sum(cost) as cost,
  min({{ only_jobs("started") }}) as first_start,
  max({{ only_jobs("started") }}) as last_start
{%- endmacro -%}

{#- Times go through the queries as microseconds since 1970, which no zone can change when they are printed.
    ClickZetta has no unix_micros. The difference from a fixed instant is a form that it shares with Spark. -#}
{%- macro micros(time) -%}
{%- if dialect == "clickzetta" -%}
(timestampdiff(microsecond, timestamp '2026-01-01T00:00:00Z', {{ time }}) + 1767225600000000)
{%- elif dialect == "snowflake" -%}
date_part(epoch_microsecond, {{ time }})
{%- else -%}
{{ "epoch_us" if dialect == "duckdb" else "unix_micros" }}({{ time }})
{%- endif -%}
{%- endmacro -%}

{%- macro within(time, span) -%}
{{ time }} >= {{ span.start | timestamp }} and {{ time }} < {{ span.end | timestamp }}
{%- endmacro -%}

{%- macro remainder(number, divisor) -%}
{{ ("mod(%s, %s)" if dialect == "bigquery" else "%s %% %s") % (number, divisor) }}
{%- endmacro -%}

{%- macro rounded_down(started, step) -%}
({{ started }} - {{ remainder(started, step | micros) }})
{%- endmacro -%}

{#- The start of the part of a day that a job is counted in. A day is cut at midnight, at the time of day at which
    the window's periods begin, and into short steps just before that. `period_offset` is that time of day. -#}
{%- macro slot(started, period_offset) -%}
{%- set elapsed = "(%s)" % remainder("(%s - %s)" % (started, period_offset), day | micros) -%}
greatest(
      {{ rounded_down(started, day) }},
      {{ started }} - case when {{ elapsed }} >= {{ (day - slot_margin) | micros }} then {{ remainder(elapsed, slot_step | micros) }} else {{ elapsed }} end
    )
{%- endmacro -%}

{%- macro trimmed(text) -%}
regexp_replace({{ text }}, '^\\s+|\\s+$', '')
{%- endmacro -%}

{#- Microseconds since 1970 as UTC text. It is built from numbers, so the session's zone has no part in it. -#}
{%- macro utc_text(time) -%}
{%- macro two_digits(unit, count) -%}
lpad(cast(cast(floor({{ time }} / {{ unit * 1000000 }}) as bigint) % {{ count }} as string), 2, '0')
{%- endmacro -%}
case when {{ time }} is not null then concat(
    cast(cast(date_add(date '1970-01-01', cast(floor({{ time }} / {{ day | micros }}) as int)) as date) as string), ' ',
    {{ two_digits(3600, 24) }}, ':', {{ two_digits(60, 60) }}, ':', {{ two_digits(1, 60) }}, 'Z'
  ) end
{%- endmacro -%}

{#- ClickZetta documents only the lateral form, which DuckDB runs eight times slower than the plain one. -#}
{%- macro exploded(rows, list, name) -%}
{%- if dialect == "duckdb" -%}
(select *, explode({{ list }}) as {{ name }} from {{ rows }}) as {{ name }}s
{%- else -%}
{{ rows }}
lateral view explode({{ list }}) {{ name }}s as {{ name }}
{%- endif -%}
{%- endmacro -%}

{#- Per-run hashes would keep a job's runs apart, so they become a constant that means the same to table_names.
    The tests before each replacement only save time: a list that they miss forms a group of its own. -#}
{%- macro without_hashes(objects) -%}
case
      when {{ objects }} is null then ''
      when {{ "strlen" if dialect == "duckdb" else "length" }}({{ objects }}) < 36 then {{ objects }}
      when contains({{ objects }}, '$kafka$')
        then replace(regexp_replace({{ objects }}, '_[$]kafka[$]_[0-9a-f]{32}', '_<kafka>_'), '_<kafka>_', '_$kafka$_0')
      when contains({{ objects }}, '__') then case
        when contains({{ objects }}, '__dql__') and coalesce(output_objects, '') = ''
          then regexp_replace({{ objects }}, '__dql__[0-9a-f]+', '__dql__')
        else regexp_replace({{ objects }}, '__(delta|incr)__[0-9a-f]+', '__delta__')
      end
      when contains({{ objects }}, '_t_') then case
        when {{ objects }} rlike '[\\]}]\\s*$'
          then regexp_replace({{ objects }}, '_t_[0-9a-f]{32}\\b', '_t_{{ "0" * 32 }}')
        else regexp_replace(concat({{ objects }}, ','), '_t_[0-9a-f]{32},', '_t_{{ "0" * 32 }},')
      end
      else {{ objects }}
    end
{%- endmacro -%}

{#- Later steps carry this short key instead of the two lists. DuckDB can hold it as a number. -#}
{%- macro list_key() -%}
{{ "md5_number" if dialect == "duckdb" else "md5" }}(concat(cast(length(inputs) as string), ':', inputs, outputs))
{%- endmacro -%}

{#- Snowflake's patterns are POSIX ones, which must match the whole text and take their flags apart. -#}
{%- macro matches(text, pattern) -%}
{%- if dialect == "snowflake" -%}
regexp_like({{ text }}, {{ (".*(" ~ pattern | posix ~ ").*") | text }}, 'is')
{%- elif dialect == "bigquery" -%}
regexp_contains({{ text }}, {{ pattern | text }})
{%- else -%}
{{ text }} rlike {{ pattern | text }}
{%- endif -%}
{%- endmacro -%}

{#- The text that the pattern's only group matches, or null. -#}
{%- macro extracted(text, pattern) -%}
{%- if dialect == "snowflake" -%}
regexp_substr({{ text }}, {{ pattern | posix | text }}, 1, 1, 'ise', {{ pattern | posix_group }})
{%- elif dialect == "bigquery" -%}
regexp_extract({{ text }}, {{ pattern | text }})
{%- else -%}
nullif(regexp_extract({{ text }}, {{ pattern | text }}, 1), '')
{%- endif -%}
{%- endmacro -%}

{%- macro digest(text) -%}
{{ ("to_hex(md5(%s))" if dialect == "bigquery" else "md5(%s)") % text }}
{%- endmacro -%}

{#- A digest that all runs of one statement share. fingerprint.py has the patterns.
    The first branch only saves time. Java writes a group as $1 and RE2 as \1, and each takes the other for text. -#}
{%- macro fingerprint(text, patterns) -%}
{%- macro replaced(pattern, replacement) -%}
{%- if dialect == "snowflake" -%}
regexp_replace(replace(replace(lower({{ text }}), '\\\\', ''), '\\\'', ''), {{ pattern | posix | text }}, {{ replacement | text }})
{%- else -%}
regexp_replace({{ text }}, {{ ("(?s)" ~ pattern) | text }}, {{ replacement | text }})
{%- endif -%}
{%- endmacro -%}
{%- set is_grouped_there = dialect in ("snowflake", "bigquery") -%}
{%- set cleaned -%}
case
      {%- if not is_grouped_there %}
      when not {{ matches(text, patterns.whole_text ~ "|" ~ patterns.names) }}
        then {{ replaced(patterns.literals, "?") }}
      {%- endif %}
      when {{ matches(text, patterns.whole_text) }} then {{ text }}
      else {{ replaced("(" ~ patterns.names ~ ")|" ~ patterns.literals, "\\1?" if is_grouped_there else "$1\\1?") }}
    end
{%- endset -%}
{{ digest(cleaned) }}
{%- endmacro -%}
