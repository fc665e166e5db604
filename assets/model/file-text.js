import { t } from "../core/text.js";

/** @type {Record<string, string>} By a file's first two bytes. Excel's "Unicode Text" is the first. */
const MARKED = { "255,254": "utf-16le", "254,255": "utf-16be" };
const WORKBOOK = ["80,75,3,4", "208,207,17,224"];

/**
 * The text of a CSV file: UTF-16 if it is marked so, or else UTF-8 or GBK.
 * @param {File} file
 */
export async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (WORKBOOK.includes(bytes.subarray(0, 4).join())) {
    throw new Error(t("csv.workbook", { file: file.name }));
  }
  const marked = MARKED[bytes.subarray(0, 2).join()];
  for (const encoding of marked ? [marked] : ["utf-8", "gbk"]) {
    if (encoding === "gbk" && !isEverydayGbk(bytes)) break;
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      if (!text.includes("\0")) return text;
    } catch {
      // It is not in this encoding.
    }
  }
  throw new Error(t("csv.encoding", { file: file.name }));
}

/**
 * Whether bytes past ASCII come in pairs, as in GB2312, and not only inside Latin words. Windows-1252 would
 * otherwise pass for GBK, with its accents garbled.
 * @param {Uint8Array} bytes
 */
function isEverydayGbk(bytes) {
  const text = new TextDecoder("latin1").decode(bytes);
  const paired = !/[\u0080-\uffff]/.test(text.replace(/[\xa1-\xf7][\xa1-\xfe]/g, ""));
  return paired && /[\xa1-\xfe]{4}|(?<![a-z])[\xa1-\xfe]{2}(?![a-z])/i.test(text);
}
