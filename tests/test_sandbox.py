"""The Jinja sandbox: the same text as Jinja gives, the right lines, unknown values and limits."""

import jinja2
import pytest

from lineage_report.templating import Sandbox, TemplateFailure


@pytest.mark.parametrize(
    "text",
    [
        "{% for a, b in {'x': 1, 'y': 2}.items() if b %}{{ a }}{{ ',' if not loop.last }}{% endfor %}",
        "{% set n = namespace(v=0) %}{% for i in range(4) %}{% set n.v = n.v + i %}{% endfor %}{{ n.v }}",
        "{% set a = 1 %}{% for i in [1] %}{% set a = 2 %}{% endfor %}{{ a }}",
        "{% macro m(a, b=2) %}{{ a }}{{ b }}{{ caller() }}{% endmacro %}{% call m(1) %}c{% endcall %}",
        "{% set s | upper %}a{% endset %}{{ s }}{% filter trim | upper %} b {% endfilter %}",
        "{{ ['a', 'b'] | map('upper') | join(', ') }} {{ '%s-%03d' % ('a', 2) }} {{ '{:>3}'.format(1) }}",
        "{{ [1, 2, 3] | select('odd') | list }} {{ 'abc'[1:] ~ -2 ** 3 }}",
        "{{ 1 < 2 < 3 }} {{ 1.26 | round(1) }}",
        "{% with a = 1 %}{{ a is number }}{% endwith %}{% raw %}{{ x }}{% endraw %}{{ {}.a | default(3) }}",
    ],
)
def test_text_is_what_jinja_gives(text):
    assert Sandbox().render(text).text == jinja2.Template(text).render()


def test_lines_through_loops_and_macros():
    text = "{% macro m() %}x\ny{% endmacro -%}\na\n{% for i in [1, 2] -%}\nb\n{% endfor -%}\n{{ m() }}\nc"
    found = Sandbox().render(text)
    assert list(zip(found.text.split("\n"), found.lines, strict=True)) == [
        *[("a", 3), ("b", 5), ("b", 5), ("x", 7), ("y", 7), ("c", 8)]
    ]


def test_both_sides_never_contradict_each_other():
    text = "{% if e == 'a' %}A{% endif %}{% if e == 'b' %}B{% endif %}{% if e != 'a' %}-{% endif %}"
    assert {one.text for one in Sandbox().render_all(text)} == {"A", "B-", "-"}


def test_every_side_of_many_conditions_is_followed():
    text = "".join(f"{{% if c{n} %}}<{n}>{{% else %}}[{n}]{{% endif %}}" for n in range(30))
    found = "".join(one.text for one in Sandbox().render_all(text))
    assert all(f"<{n}>" in found and f"[{n}]" in found for n in range(30))


def test_an_undefined_macro_is_a_value_and_a_gap():
    found = Sandbox().render("\n{{ pack.key(1) | upper }} {{ day.strftime('%Y') }}")
    assert found.text == "\n${pack.key} ${day.strftime}"
    assert found.gaps == ((2, "The template calls pack.key, which is not defined"),)


def doubled(start, step):
    return (
        f"{{% set n = namespace(v={start}) %}}{{% for i in range(99) %}}{{% set n.v = {step} %}}"
        "{% endfor %}{{ n.v }}"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "too long"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "too deeply"),
        ("{% include 'itself' %}", "too deeply"),
        *((doubled("'ab'", step), "too large") for step in ("n.v ~ n.v", "n.v + n.v", "[n.v, n.v]")),
        (doubled("3", "n.v * n.v"), "too large"),
        *(
            (f"{{{{ {value} }}}}", "too large")
            for value in (
                *("'a' * 10**10", "[1] * 10**10", "9 ** (9 ** 9)", "range(10**30)", "'%9999999999d' % 1"),
                *("'{:9999999999}'.format(1)", "'%9999999999d' | format(1)", "'a'.center(10**10)"),
                *("['a'] | map('center', 10**10) | list", "('a' * 10**6).replace('a', 'b' * 10**6)"),
                *("range(99999) | join('a' * 10**6)", "[1] | batch(10**10, 0) | list"),
            )
        ),
        *(
            (f"{{{{ {value} }}}}", "outside the sandbox")
            for value in ("''.__class__", "range['__globals__']", "'{0.__class__}'.format(1)", "dict.mro()")
        ),
        ("{% if %}", "syntax"),
    ],
)
def test_limits(text, reason):
    sandbox = Sandbox(loader=lambda _: text)
    with pytest.raises(TemplateFailure) as failure:
        sandbox.render("\n" + text)
    assert reason in failure.value.reason
    assert failure.value.line == 2
    assert sandbox.render("{{ 1 + 1 }}").text == "2"
