import { LEVEL_COUNT, levelTokens } from "../model/levels.js";

/** The theme token for each tone of stage/scene.js. */
export const TONE_TOKENS = ["edge", "upstream", "downstream", "upstream", "text"];

/** The theme tokens of a card that is only a block of colour, in the order of `blockOf`. */
export const BLOCK_TOKENS = [
  "faded",
  ...Array.from({ length: LEVEL_COUNT }, (_, level) => levelTokens(level).mark),
  ...TONE_TOKENS.slice(1),
];

/**
 * A card's index in BLOCK_TOKENS. Where cards share a pixel, the highest matters most.
 * @param {Uint8Array} levels
 * @param {import("../stage/scene.js").Highlight | null} highlight
 * @param {number} card
 */
export function blockOf(levels, highlight, card) {
  if (!highlight) return 1 + levels[card];
  return highlight.cards[card] && LEVEL_COUNT + highlight.cards[card];
}
