// Drives the page in Chromium. `scripts/test-web` builds and serves it first.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chromium } from "playwright-core";

async function withPage(use) {
  const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
  args.push("--disable-component-update", "--disable-sync", "--autoplay-policy=document-user-activation-required");
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

function play(button, check) {
  return withPage(async (page) => {
    await page.goto(process.env.PAGE_URL);
    await page.click(button);
    await page.waitForFunction(() => document.querySelector("#level").value > 0.02);
    await page.waitForFunction(() => document.querySelector("#summary").textContent.includes("64 real"));
    const picture = () => document.querySelector("#view").toDataURL();
    const first = await page.evaluate(picture);
    await page.waitForFunction((first) => document.querySelector("#view").toDataURL() !== first, first);
    await check(page);
  });
}

/** Opens a page that runs `script` as it loads. A script that Playwright ran would count as a click. */
async function openWith(page, script) {
  const url = `${process.env.PAGE_URL}bare.html`;
  const body = `<script type="module">(${script})()</script>`;
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(url);
}

/** Runs in the page: makes an engine at once, and logs ten times a second whether it is heard. */
async function playUnasked() {
  const { default: init, Plaza } = await import("./pkg/foley_web.js");
  const connect = AudioNode.prototype.connect;
  let tap;
  AudioNode.prototype.connect = function (destination) {
    if (tap?.context !== this.context) tap = new AnalyserNode(this.context);
    connect.call(this, tap);
    return connect.call(this, destination);
  };
  await init();
  const plaza = (window.plaza = Plaza.on_page(10));
  setInterval(() => plaza.update(0.02), 20);
  setInterval(() => {
    const samples = new Float32Array(2048);
    if (tap?.context.state === "running") tap.getFloatTimeDomainData(samples);
    console.log(samples.some((sample) => Math.abs(sample) > 1e-3) ? "sound" : "silence");
  }, 100);
}

const logs = (page, text, timeout = 30_000) =>
  page.waitForEvent("console", { predicate: (message) => message.text() === text, timeout });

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

test("an engine made long before the first click sounds soon after it", () =>
  withPage(async (page) => {
    await openWith(page, playUnasked);
    await logs(page, "silence");
    await assert.rejects(logs(page, "sound", 7_000));
    await page.mouse.click(10, 10);
    await logs(page, "sound", 2_500);
  }));

test("sound returns after each suspension", () =>
  withPage(async (page) => {
    await openWith(page, playUnasked);
    await page.mouse.click(10, 10);
    await logs(page, "sound");
    for (let round = 0; round < 3; round++) {
      await page.evaluate(() => window.plaza.set_suspended(true));
      await logs(page, "silence");
      await assert.rejects(logs(page, "sound", 1_500));
      await page.evaluate(() => window.plaza.set_suspended(false));
      await logs(page, "sound");
    }
  }));

test("an engine that asks for a device in a worker finds none, and goes on", () =>
  withPage(async (page) => {
    await page.goto(process.env.PAGE_URL);
    const script = `import init, { Plaza } from "${process.env.PAGE_URL}pkg/foley_web.js";
      await init();
      const plaza = Plaza.on_page(10);
      plaza.update(0.02);
      postMessage(plaza.summary());`;
    const summary = await page.evaluate((script) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
      return new Promise((resolve) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => resolve(message);
      });
    }, script);
    assert.match(summary, /no device/);
  }));
