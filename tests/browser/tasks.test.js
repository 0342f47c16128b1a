// The report's main tasks by mouse, by touch on a phone and by keyboard alone, and what axe-core says of the page.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { accessibilityFaults, launch, open } from "./browser.js";

/** @typedef {import("playwright-core").Locator} Locator */

const file = process.argv[2];
const browser = await launch();
after(() => browser.close());

/**
 * Reaches a control by Tab alone, from the control before it. That each can be reached so makes the whole way.
 * @param {Locator} control
 */
async function tabTo(control) {
  await control.focus();
  await control.page().keyboard.press("Shift+Tab");
  await control.page().keyboard.press("Tab");
  assert.ok(await control.evaluate((element) => element === document.activeElement), `Tab does not reach ${control}`);
}

/**
 * @param {Locator} menu
 * @param {number} index
 */
async function chooseByKeys(menu, index) {
  await tabTo(menu);
  for (const key of ["Home", ...Array(index).fill("ArrowDown")]) await menu.page().keyboard.press(key);
}

/** @type {Record<string, {options: import("playwright-core").BrowserContextOptions, use: (control: Locator) => Promise<unknown>, choose: typeof chooseByKeys}>} */
const READERS = {
  mouse: { options: {}, use: (control) => control.click(), choose: async (menu, index) => void (await menu.selectOption({ index })) },
  touch: {
    options: { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
    use: (control) => control.tap(),
    choose: async (menu, index) => void (await menu.selectOption({ index })),
  },
  keyboard: { options: {}, use: (control) => tabTo(control).then(() => control.page().keyboard.press("Enter")), choose: chooseByKeys },
};

/** Whether its middle is on the screen, with nothing over it. @param {Locator} part */
const isInSight = (part) =>
  part.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });

for (const [reader, { options, use, choose }] of Object.entries(READERS)) {
  describe(`by ${reader}`, async () => {
    const { page, problems } = await open(browser, file, options);
    const plot = page.locator("#test-consistency--whole");
    const button = (/** @type {string} */ name) => plot.getByRole("button", { name, exact: true });
    const ticks = async () => (await plot.locator(".x-ticks text").allTextContents()).map(Number);

    test("a sentence of the verdict leads to its chart", async () => {
      await use(page.locator("#verdict .topics").getByRole("link", { name: "Performance consistency" }).first());
      assert.ok(await isInSight(plot.locator("h3")));
    });

    test("the contents are at hand anywhere", async () => {
      await page.locator("#systems").scrollIntoViewIfNeeded();
      const box = await page.locator("nav").boundingBox();
      assert.ok(box && box.y >= 0 && box.y < 200);
      await use(page.locator("nav").getByText("Flush latency"));
      assert.ok(await isInSight(page.locator("#test-flush h2")));
    });

    test("a label opens its reason and its remedy, in a ranking, a key and Bench", async () => {
      const places = [
        ["#test-flush .bar-chart .flag.origin", /model of an SSD.*review the drive/],
        ["#test-flush .plot-chart .flag.origin", /model of an SSD/],
        ["#all-drives td .flag.caution", /\. (Test|Close|Write|Add|For|Run|Keep|Allow)/],
      ];
      for (const [selector, reason] of /** @type {[string, RegExp][]} */ (places)) {
        await use(page.locator(selector).first());
        assert.match(await page.locator("#reason").innerText(), reason);
        assert.ok(await isInSight(page.locator("#reason")), selector);
      }
      await use(page.locator("#theme"));
      assert.equal(await page.locator("#reason").innerText(), "");
    });

    test("Zoom in closes on the chosen point; then the plot pans and zooms out", async () => {
      const area = plot.locator(".area");
      await area.scrollIntoViewIfNeeded();
      const box = await area.boundingBox();
      assert.ok(box);
      if (reader === "keyboard") {
        await tabTo(area);
        for (const key of ["ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"]) await page.keyboard.press(key);
      } else {
        await area[reader === "touch" ? "tap" : "click"]({ position: { x: box.width * 0.85, y: box.height * 0.3 } });
      }
      const second = Number((await plot.locator(".tip").innerText()).match(/IOPS at ([\d.]+) s/)?.[1]);
      assert.ok(second > 40, `${second} is not near the end of a minute`);
      for (let times = 0; times < 3; times++) await use(button("Zoom in"));
      const close = await ticks();
      assert.ok(close.length >= 2 && close.every((tick) => Math.abs(tick - second) < 8), `${close} is not around ${second}`);
      await use(button("Pan left"));
      assert.ok((await ticks())[0] < close[0]);
      for (let times = 0; times < 3; times++) await use(button("Zoom out"));
      assert.equal((await ticks())[0], 0);
    });

    test("a plot's table has its values in sight", async () => {
      await use(button("Data table"));
      const value = plot.locator("tbody tr").first().locator("td").last();
      await plot.locator(".scroll").evaluate((table) => table.scrollIntoView({ block: "center" }));
      assert.match(await value.innerText(), /^[\d,.]+$/);
      assert.ok(await isInSight(value));
      await use(button("Data table"));
    });

    test("drives are switched, overlaid and downloaded", async () => {
      const download = async () => (await Promise.all([page.waitForEvent("download"), use(button("Download CSV"))]))[0].suggestedFilename();
      assert.match(await download(), /-acme-x1\.csv$/);
      await use(button("Slow"));
      assert.equal(await page.locator("h1").textContent(), "Slow");
      assert.match(await download(), /-slow\.csv$/);
      await use(button("Overlay drives"));
      assert.equal(await plot.locator(".data .cloud").count(), 4);
      assert.match(await plot.locator(".key").innerText(), /Acme X1.*Slow/s);
      await use(button("Overlay drives"));
      await choose(page.locator("#drive"), 0);
      assert.equal(await page.locator("h1").textContent(), "Acme X1");
    });

    test("any figure is found and ranked, and any curve overlaid", async () => {
      const search = page.getByLabel("Search figures and curves");
      await use(search);
      await page.keyboard.type("flush p50");
      const values = await page.locator("#explore tr[data-value]").evaluateAll((rows) => rows.map((row) => Number(row.dataset.value)));
      assert.ok(values.length === 4 && values.every((value, index) => index === 0 || value >= values[index - 1]), `${values}`);
      await search.fill("consistency curve");
      await choose(page.locator("#explore .controls select"), 1);
      assert.equal(await page.locator("#explore .key > span").count(), 4);
    });

    test("Bench sorts, filters and sets two drives side by side", async () => {
      await use(page.locator("#all-drives thead button").first());
      assert.equal(await page.locator("#all-drives thead th").first().getAttribute("aria-sort"), "ascending");
      await use(page.locator("#filter"));
      await page.keyboard.type("nvme");
      assert.deepEqual(await page.locator("#all-drives tbody tr:visible th").allInnerTexts(), ["Warned"]);
      await choose(page.getByLabel("Second drive"), 3);
      assert.equal(await page.locator("#side-by-side thead th").nth(2).textContent(), "Acme X1 again");
      assert.deepEqual(problems, []);
    });
  });
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`axe-core finds nothing serious in ${colorScheme}`, async () => {
    const { page } = await open(browser, file, { colorScheme, viewport: { width: colorScheme === "light" ? 1280 : 390, height: 900 } });
    const plot = page.locator("#test-consistency--whole");
    for (const name of ["Zoom in", "Overlay drives", "Data table"]) await plot.getByRole("button", { name }).click();
    await page.locator("details").evaluateAll((all) => all.forEach((details) => details.toggleAttribute("open", true)));
    await page.locator(".flag[role]").first().focus();
    assert.deepEqual(await accessibilityFaults(page), []);
  });
}
