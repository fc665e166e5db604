// The ranked list of what to stop or to run less often.

import { h } from "../../core/dom.js";
import { costUnit, formatPercent, sentences, theseDays } from "../../core/format.js";
import { sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";
import { figureColumn, moneyColumns } from "../../ui/figure-columns.js";
import { groupGrid } from "../../ui/group-grid.js";
import { card, emptyState } from "../../ui/sheet.js";
import { possibleReaders } from "./possible-readers.js";
import { NEEDS_BUILD } from "./wording.js";

/** @typedef {import("../../ui/group-grid.js").GroupRow} Row */

/**
 * @typedef {object} Action
 * @property {number[]} tables
 * @property {number | null} saving Per day.
 * @property {{writes: number, uses: number}} [rates] Given for a table to run less often. Otherwise the tables
 *   are unread, and the action is to stop them.
 */

/**
 * The two lists of the `rankings` part that lead to actions. A list is null when the sources cannot give it.
 * @typedef {object} Rankings
 * @property {{tables: number[], cost: number | null}[] | null} unread_branches
 * @property {{table: number, writes: number, uses: number, excess: number}[] | null} overbuilt
 */

/** In a list this short, the first branch starts open. */
const FEW_ACTIONS = 8;

/**
 * Every action, largest savings first. The amounts can be added up: each comes from its own tables' shares of
 * DML cost, and no table is in two actions, since an unread table is never listed as overbuilt.
 * @param {Rankings | null} part
 * @returns {Action[]}
 */
function rankActions(part) {
  const stop = (part?.unread_branches ?? []).map(({ tables, cost }) => ({ tables, saving: cost }));
  const slow = (part?.overbuilt ?? []).map(({ table, excess, ...rates }) => ({
    tables: [table],
    saving: excess,
    rates,
  }));
  return [...stop, ...slow].sort((a, b) => (b.saving ?? -1) - (a.saving ?? -1));
}

/**
 * The actions with their amounts and evidence, and under them what could hide a reader. In a report with no
 * cost, these are just the unread tables.
 * @param {import("../../app.js").App} app
 * @param {Rankings | null} part
 * @returns {import("./savings-view.js").SavingsList}
 */
export function actionList(app, part) {
  const { model } = app;
  const { about, figures } = model;
  const actions = rankActions(part);
  const days = theseDays(about);
  const title = figures.own_cost ? t("cost.savings.actions") : t("cost.savings.noReads", { days });
  const label = t("cost.savings.possible");
  if (!actions.length) {
    const isKnown = Boolean(part?.unread_branches);
    const why = isKnown
      ? emptyState(
          t("cost.nothingFound"),
          sentences(t("cost.savings.allRead"), part?.overbuilt && t("cost.savings.noneOverbuilt")),
        )
      : emptyState(t("cost.savings.cannotTell"), about.version ? t("cost.savings.needsReads") : NEEDS_BUILD);
    return { label, isKnown, create: () => ({ element: card(title, null, why), update() {} }) };
  }

  const unread = actions.flatMap(({ tables, rates }) => (rates ? [] : tables));
  const overbuilt = actions.flatMap(({ tables, rates }) => (rates ? tables : []));
  const shares = model.dmlShares;
  /** @param {Row} row */
  const saving = ({ tables, group, inner }) =>
    inner ? (shares?.[tables[0]] ?? null) : actions[group].saving;

  /** @param {Row} row */
  function explain({ tables, group, inner }) {
    const { rates } = actions[group];
    const jobs = sum(tables.map((table) => model.figure("dml_job_cnt", table)));
    const verb = rates ? t("cost.savings.slow") : t("cost.savings.stop");
    return {
      action: inner ? null : h("span", { class: `action-tag ${rates ? "slow" : "stop"}` }, verb),
      evidence: rates
        ? t("cost.savings.slowEvidence", { ...rates })
        : t("cost.savings.stopEvidence", { days, jobs }),
    };
  }

  function create() {
    const heading = {
      key: "saving",
      label: t("cost.savings.amount"),
      unit: costUnit(about),
      definition: t("cost.savings.amountDefinition"),
    };
    const grid = groupGrid(app, {
      label: title,
      heading: t("cost.savings.heading"),
      key: "branch",
      groups: actions.map(({ tables }) => tables),
      columns: figures.own_cost
        ? [figureColumn(heading, saving, actions[0].saving ?? 0), ...moneyColumns(about, saving)]
        : [],
      startOpen: actions.length <= FEW_ACTIONS,
      explain,
    });
    const cautions = sentences(
      unread.length > 0 && t("cost.savings.stopCaution"),
      overbuilt.length > 0 && t("cost.savings.slowCaution"),
    );
    const element = card(
      title,
      null,
      grid.element,
      h("p", { class: "sheet-note cautions" }, cautions),
      ...possibleReaders(model, unread, overbuilt),
    );
    return { element, update: grid.update };
  }

  const amounts = actions.map((action) => action.saving);
  const cost = amounts.some((amount) => amount !== null) ? sum(amounts) : null;
  const unknown = amounts.filter((amount) => amount === null).length;
  const remarks = [
    unread.length > 0 && t("cost.savings.toStop", { count: unread.length }),
    overbuilt.length > 0 && t("cost.savings.toSlow", { count: overbuilt.length }),
    cost !== null && unknown > 0 && t("cost.savings.unknownLeftOut", { count: unknown }),
    cost && about.cost?.total && t("cost.savings.ofAll", { percent: formatPercent(cost, about.cost.total) }),
  ];
  return { label, isKnown: true, total: { cost, remarks }, create };
}
