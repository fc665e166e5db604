import { t } from "../../core/text.js";

/**
 * The words for each way to group costs. `csvHeading` is the same in every language.
 * @type {Record<string, Record<"heading" | "csvHeading" | "title" | "button" | "all" | "rest" | "flowHint", string> & {others: (count: number) => string}>}
 */
export const GROUPINGS = {
  owner: {
    heading: t("money.owner.heading"),
    csvHeading: "Owner",
    title: t("money.owner.title"),
    button: t("money.owner.button"),
    all: t("money.owner.all"),
    rest: t("money.owner.rest"),
    flowHint: t("money.owner.flowHint"),
    others: (count) => t("money.owner.others", { count }),
  },
  schema: {
    heading: t("money.schema.heading"),
    csvHeading: "Schema",
    title: t("money.schema.title"),
    button: t("money.schema.button"),
    all: t("money.schema.all"),
    rest: t("money.schema.rest"),
    flowHint: t("money.schema.flowHint"),
    others: (count) => t("money.schema.others", { count }),
  },
};
