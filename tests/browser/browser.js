// Opens reports in the Chromium on PATH, or in $CHROMIUM, with no network.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

/**
 * @param {string} variable Names the program, if it is not on PATH.
 * @param {string[]} names
 */
export function program(variable, names) {
  const places = (process.env.PATH ?? "").split(delimiter);
  const found = process.env[variable] ?? names.flatMap((name) => places.map((place) => join(place, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH: install it, or set ${variable}`);
  return found;
}

export function launch() {
  const executablePath = program("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * `problems` collects console errors, exceptions, dialogs and requests for anything but the file itself.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(browser, file, options = {}) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(60_000);
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(`requested ${request.url()}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  await page.goto(url);
  return { page, problems };
}

/**
 * What axe-core calls serious or critical, each with the first place where it is.
 * @param {import("playwright-core").Page} page
 */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return grave.map(({ id, nodes }) => `${id}, ${nodes.length} times: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

/**
 * The texts of charts that cover each other or leave their card, and a page wider than its window.
 * @param {import("playwright-core").Page} page
 */
export function layoutFaults(page) {
  return page.evaluate(() => {
    const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    for (const chart of document.querySelectorAll("figure")) {
      const card = chart.getBoundingClientRect();
      const texts = [...chart.querySelectorAll("svg text, .bars b")].map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }));
      texts.filter(({ box }) => box.width > 0).forEach(({ text, box }, index, shown) => {
        const name = `${chart.querySelector("h3")?.textContent}: ${text}`;
        if (box.left < card.left || box.right > card.right) faults.push(`${name} is cut off`);
        for (const other of shown.slice(index + 1)) {
          const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
          const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
          if (across > 1 && down > 2) faults.push(`${name} covers ${other.text}`);
        }
      });
    }
    return faults;
  });
}
