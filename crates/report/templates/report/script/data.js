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
  const text = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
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
  link.download = `${title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "chart"}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {Rows} rows */
function table([headings, ...rows]) {
  const used = headings.map((_, column) => column).filter((column) => rows.some((row) => row[column] !== ""));
  /** @type {(tag: "th" | "td", row: Rows[0]) => HTMLElement} */
  const line = (tag, row) => {
    const cells = used.map((column) => row[column]);
    return make("tr", "", ...cells.map((cell) => make(tag, "", typeof cell === "number" ? figure(cell, 6) : cell)));
  };
  const body = make("tbody", "", ...rows.slice(0, LONGEST_TABLE).map((row) => line("td", row)));
  const scroll = make("div", "scroll", make("table", "grid-table", make("thead", "", line("th", headings)), body));
  if (rows.length > LONGEST_TABLE) scroll.append(make("p", "soft small", `The download has all ${figure(rows.length)} rows.`));
  scroll.tabIndex = 0;
  return scroll;
}

/**
 * Adds the two buttons to a chart, and returns a function that brings an open table up to date.
 * @param {HTMLElement} chart
 * @param {() => Rows} rows
 */
export function addDataTools(chart, rows) {
  const tools = one(chart, ".tools");
  /** @type {HTMLElement | null} */
  let shown = null;
  const show = (open = shown !== null) => {
    shown?.remove();
    shown = open ? chart.appendChild(table(rows())) : null;
    toggle.setAttribute("aria-expanded", String(open));
  };
  const toggle = addButton(tools, "Data table", () => show(shown === null));
  addButton(tools, "Download CSV", () => download(one(chart, "h3").firstChild?.textContent ?? "", rows()));
  show(false);
  return show;
}

/** @param {HTMLElement} chart */
export function enhanceBars(chart) {
  const flags = (/** @type {HTMLElement} */ parent) => all(parent, ".flag").map((flag) => flag.textContent);
  const number = (/** @type {string | undefined} */ text) => (text === undefined ? "" : Number(text));
  addDataTools(chart, () => [
    ["Name", chart.dataset.column ?? "", "95% interval from", "95% interval to", "Group", "Labels"],
    ...all(chart, "tr[data-value]").map((row) => [
      one(row, ".name").textContent ?? "",
      ...[row.dataset.value, row.dataset.low, row.dataset.high].map(number),
      row.parentElement?.querySelector(".group")?.textContent ?? "",
      [...flags(one(chart, "figcaption")), ...flags(row)].join(", "),
    ]),
  ]);
}
