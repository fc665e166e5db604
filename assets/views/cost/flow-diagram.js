import { h, svg } from "../../core/dom.js";
import { formatAligned } from "../../core/format.js";
import { sum } from "../../core/numbers.js";
import { t } from "../../core/text.js";

/** @typedef {import("../../model/cost-flows.js").Flow} Flow */
/** @typedef {{id: number, cost: number, flows: Flow[], top: number, middle: number}} FlowNode */

const BANDS_HEIGHT = 170;
const LABEL_HEIGHT = 22;
const GAP = 6;

/**
 * Bands from the groups that build to those that consume, each as thick as its cost. The labels are buttons,
 * and tell a screen reader all that the bands show.
 * @param {Flow[]} flows
 * @param {object} options
 * @param {(id: number) => string} options.nameOf An id below 0 is not one group, and cannot be chosen.
 * @param {string} options.unit
 * @param {number} options.chosen
 * @param {(id: number) => void} options.onChoose
 */
export function flowDiagram(flows, { nameOf, unit, chosen, onChoose }) {
  const scale = BANDS_HEIGHT / sum(flows.map((flow) => flow.cost));
  const [left, right] = [stack(flows, "from", scale), stack(flows, "to", scale)];
  const height = Math.max(left.height, right.height);
  /** @param {number} cost */
  const amount = (cost) => `${formatAligned(cost)} ${unit}`;

  // Bands leave and arrive in the order of their other ends, so that they cross as little as they can.
  const arrivals = new Map(right.nodes.map((node) => [node.id, node.top]));
  const bands = left.nodes.flatMap((source) => {
    let start = source.top;
    return right.nodes.flatMap((target) => {
      const flow = source.flows.find(({ to }) => to === target.id);
      if (!flow) return [];
      const [end, thickness] = [arrivals.get(target.id) ?? 0, flow.cost * scale];
      const drawn = Math.max(thickness, 0.6);
      const [lowStart, lowEnd] = [start + drawn, end + drawn];
      const d = `M0 ${start}C50 ${start} 50 ${end} 100 ${end}V${lowEnd}C50 ${lowEnd} 50 ${lowStart} 0 ${lowStart}Z`;
      start += thickness;
      arrivals.set(target.id, end + thickness);
      const stays = flow.from === flow.to && flow.from >= 0;
      const kind = stays ? "stays" : flow.to === chosen && chosen >= 0 ? "arrives" : "leaves";
      // Between two pools of groups, a band mixes cost that stays with cost that moves.
      const mixed = flow.from < 0 && flow.to < 0 ? " mixed" : "";
      const title = svg("title", {}, `${nameOf(flow.from)} → ${nameOf(flow.to)}: ${amount(flow.cost)}`);
      return [{ flow, element: svg("path", { d, class: `flow-band ${kind}${mixed}` }, title) }];
    });
  });

  /** @type {(title: string, end: "from" | "to", nodes: FlowNode[]) => HTMLElement} */
  const side = (title, end, nodes) => {
    const items = nodes.map((node) => {
      /** @param {boolean} on */
      const highlight = (on) => () => {
        for (const { flow, element } of bands) element.classList.toggle("faded", on && flow[end] !== node.id);
      };
      const [name, other] = [nameOf(node.id), /** @type {"to" | "from"} */ (end === "from" ? "to" : "from")];
      const details = node.flows.map((flow) => {
        const values = { cost: formatAligned(flow.cost), name: nameOf(flow[other]) };
        return other === "to" ? t("cost.pays.to", values) : t("cost.pays.from", values);
      });
      const description = `${name}, ${amount(node.cost)}: ${details.join(", ")}`;
      const label = h(
        "button",
        {
          type: "button",
          style: `top:${node.middle - LABEL_HEIGHT / 2}px`,
          title: [name, ...details].join("\n"),
          "aria-label": description,
          "aria-pressed": node.id >= 0 && String(node.id === chosen),
          "aria-disabled": node.id < 0 && "true",
          "data-focus": `${end} ${node.id}`,
          onclick: () => node.id >= 0 && onChoose(node.id),
          onpointerenter: highlight(true),
          onpointerleave: highlight(false),
          onfocus: highlight(true),
          onblur: highlight(false),
        },
        h("span", { class: "clipped" }, name),
        h("span", { class: "number muted" }, formatAligned(node.cost)),
      );
      const bar = h("i", { style: `top:${node.top}px;height:${Math.max(node.cost * scale, 1)}px` });
      return h("li", {}, label, bar);
    });
    return h("ul", { class: `flow-side ${end}`, "aria-label": title }, items);
  };

  const picture = svg(
    "svg",
    { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    bands.map((band) => band.element),
  );
  return h(
    "div",
    {
      class: "flow-diagram",
      style: `--height:${height}px`,
      role: "group",
      "aria-label": t("cost.pays.flow"),
    },
    [t("cost.pays.builds"), unit, t("cost.pays.consumes")].map((text) =>
      h("b", { "aria-hidden": "true" }, text),
    ),
    side(t("cost.pays.builds"), "from", left.nodes),
    picture,
    side(t("cost.pays.consumes"), "to", right.nodes),
  );
}

/**
 * One side's nodes from the top: the groups, largest first, and then the rest. Each has room for its label.
 * @param {Flow[]} flows
 * @param {"from" | "to"} end
 * @param {number} scale
 */
function stack(flows, end, scale) {
  /** @type {FlowNode[]} */
  const nodes = [...new Set(flows.map((flow) => flow[end]))].map((id) => {
    const own = flows.filter((flow) => flow[end] === id).sort((a, b) => b.cost - a.cost);
    return { id, flows: own, cost: sum(own.map((flow) => flow.cost)), top: 0, middle: 0 };
  });
  nodes.sort((a, b) => Math.min(b.id, 0) - Math.min(a.id, 0) || b.cost - a.cost);
  let height = 0;
  for (const node of nodes) {
    const room = Math.max(node.cost * scale + GAP, LABEL_HEIGHT);
    node.middle = height + room / 2;
    node.top = node.middle - (node.cost * scale) / 2;
    height += room;
  }
  return { nodes, height };
}
