import { t } from "../../core/text.js";

/**
 * The words for each way to group costs. `csvHeading` is the same in every language.
 * @type {Record<string, Record<"heading" | "csvHeading" | "title" | "button" | "all" | "rest" | "flowHint", string> & {others: (count: number) => string}>}
 */
export const GROUPINGS = {
  owner: {
    heading: t("cost.owner.heading"),
    csvHeading: "Owner",
    title: t("cost.owner.title"),
    button: t("cost.owner.button"),
    all: t("cost.owner.all"),
    rest: t("cost.owner.rest"),
    flowHint: t("cost.owner.flowHint"),
    others: (count) => t("cost.owner.others", { count }),
  },
  schema: {
    heading: t("cost.schema.heading"),
    csvHeading: "Schema",
    title: t("cost.schema.title"),
    button: t("cost.schema.button"),
    all: t("cost.schema.all"),
    rest: t("cost.schema.rest"),
    flowHint: t("cost.schema.flowHint"),
    others: (count) => t("cost.schema.others", { count }),
  },
};
