// Drives the page in Chromium. `scripts/test-web` builds and serves it first.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chromium } from "playwright-core";

async function play(button, check) {
  const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
  args.push("--disable-component-update", "--disable-sync");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(process.env.PAGE_URL);
    await page.click(button);
    await page.waitForFunction(() => document.querySelector("#level").value > 0.02);
    await page.waitForFunction(() => document.querySelector("#summary").textContent.includes("64 real"));
    const picture = () => document.querySelector("#view").toDataURL();
    const first = await page.evaluate(picture);
    await page.waitForFunction((first) => document.querySelector("#view").toDataURL() !== first, first);
    await check(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

test("a worker sounds, moves, and plays on while the page is blocked", () =>
  play("#worker", async (page) => {
    const read = async () => (await page.textContent("#gaps")).match(/[\d.]+/g).map(Number);
    const reach = (seconds) =>
      page.waitForFunction((seconds) => parseFloat(document.querySelector("#gaps").textContent.split(" in ")[1]) >= seconds, seconds);
    await reach(3);
    const [gaps, seconds] = await read();
    await page.evaluate(() => {
      for (const end = performance.now() + 200; performance.now() < end; );
    });
    await reach(seconds + 1);
    assert.equal((await read())[0], gaps);
    await page.screenshot({ path: "target/page.png" });
  }));

test("the page's own thread sounds and moves, through cpal", () =>
  play("#page", async (page) => assert.doesNotMatch(await page.textContent("#summary"), /no device/)));
