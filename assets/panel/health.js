import { h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { statusBadge, tableButton } from "../ui/status.js";

/**
 * Why a table is failing, late or stale.
 * @type {import("./sections.js").Section}
 */
export function healthSection(app, table) {
  const { health } = app.model;
  const status = health.statusOf(table);
  if (!status) return null;
  const [problem, cause] = [health.problems.get(table), health.causes.get(table)];
  return h(
    "section",
    { class: "panel-health" },
    h("h3", {}, "Health ", statusBadge(status)),
    problem && h("p", {}, `${problem.evidence[0].toUpperCase()}${problem.evidence.slice(1)}.`),
    problem && problem.holds_up > 0 && h("p", {}, `It holds up ${plural(problem.holds_up, "table")}.`),
    cause !== undefined &&
      h(
        "p",
        {},
        "Held up by ",
        cause === null ? "a table that is not in this report" : tableButton(app, cause),
        ".",
      ),
  );
}
