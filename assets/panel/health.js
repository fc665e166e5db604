import { h } from "../core/dom.js";
import { localized, t, tParts } from "../core/text.js";
import { statusBadge, tableButton } from "../ui/status.js";

/** @param {string} text */
const asSentence = (text) => t("panel.sentence", { text: text[0].toUpperCase() + text.slice(1) });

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
    h("h3", {}, t("tab.health"), " ", statusBadge(status)),
    problem && h("p", {}, asSentence(localized(problem.evidence))),
    problem && problem.holds_up > 0 && h("p", {}, t("panel.holdsUp", { count: problem.holds_up })),
    cause !== undefined &&
      h(
        "p",
        {},
        cause === null
          ? t("panel.heldUpByUnlisted")
          : tParts("panel.heldUpBy", { table: tableButton(app, cause) }),
      ),
  );
}
