// A chart's figures as a table and as a download.

import { addButton, all, figure, make, one } from "./dom.js";

/** @typedef {(string | number)[][]} Rows The first row holds the headings. */

const LONGEST_TABLE = 5000;

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe in front.
 * @param {string | number} cell
 */
function csvCell(cell) {
  if (typeof cell === "number") return String(cell);
  const plain = cell.replace(/[\u2068\u2069]/g, "");
  const text = /^\s*[=+\-@]|^[\t\r]/.test(plain) ? `'${plain}` : plain;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {string} title
 * @param {Rows} rows
 */
function download(title, rows) {
  const text = rows.map((row) => row.map(csvCell).join(",") + "\r\n").join("");
  const link = make("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = `${title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "chart"}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Words that are the same in every row are said once above it, which leaves a phone room for the figures.
 * @param {Rows} rows
 */
function table([headings, ...rows]) {
  const columns = headings.map((_, column) => column);
  const isConstant = (/** @type {number} */ column) => rows.every((row) => typeof row[column] === "string" && row[column] === rows[0][column]);
  const used = columns.filter((column) => !isConstant(column));
  const caption = make("caption", "soft small", columns.filter(isConstant).map((column) => rows[0]?.[column]).filter(Boolean).join(" · "));
  /** @type {(tag: "th" | "td", row: Rows[0]) => HTMLElement} */
  const line = (tag, row) => {
    const cells = used.map((column) => row[column]);
    return make("tr", "", ...cells.map((cell) => make(tag, "", typeof cell === "number" ? figure(cell, 6) : cell)));
  };
  const body = make("tbody", "", ...rows.slice(0, LONGEST_TABLE).map((row) => line("td", row)));
  const scroll = make("div", "scroll", make("table", "grid-table figures", caption, make("thead", "", line("th", headings)), body));
  if (rows.length > LONGEST_TABLE) scroll.append(make("p", "soft small", `The download has all ${figure(rows.length)} rows.`));
  scroll.tabIndex = 0;
  return scroll;
}

/**
 * Adds the two buttons to a chart, and returns a function that brings an open table up to date.
 * @param {HTMLElement} chart
 * @param {() => Rows} rows
 * @param {() => string} drive The name of the drive, if the chart shows only one.
 */
export function addDataTools(chart, rows, drive) {
  const tools = one(chart, ".tools");
  /** @type {HTMLElement | null} */
  let shown = null;
  const show = (open = shown !== null) => {
    shown?.remove();
    shown = open ? chart.appendChild(table(rows())) : null;
    toggle.setAttribute("aria-expanded", String(open));
  };
  const toggle = addButton(tools, "Data table", () => show(shown === null));
  addButton(tools, "Download CSV", () => download(`${one(chart, "h3").firstChild?.textContent} ${drive()}`, rows()));
  show(false);
  return show;
}

/** @param {HTMLElement} chart */
export function enhanceBars(chart) {
  const flags = (/** @type {HTMLElement} */ parent) => all(parent, ".flag").map((flag) => flag.textContent);
  const number = (/** @type {string | undefined} */ text) => (text === undefined ? "" : Number(text));
  const drive = chart.dataset.subject ?? "";
  const rows = () => [
    ["Name", chart.dataset.column ?? "", "95% interval from", "95% interval to", "Group", "Labels", ...(drive ? ["Drive"] : [])],
    ...all(chart, "tr[data-value]").map((row) => [
      one(row, ".name").textContent ?? "",
      ...[row.dataset.value, row.dataset.low, row.dataset.high].map(number),
      row.parentElement?.querySelector(".group")?.textContent ?? "",
      [...flags(one(chart, "figcaption")), ...flags(row)].join(", "),
      ...(drive ? [drive] : []),
    ]),
  ];
  addDataTools(chart, rows, () => drive);
}
